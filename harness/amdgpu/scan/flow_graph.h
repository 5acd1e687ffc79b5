#pragma once

#include <llvm/ADT/SmallVector.h>
#include <queue>

#include "scan/decoded_code.h"

namespace lanediff::scan {

using BlockId = u32;

// All that a kernel can run, with its calls and returns as edges.
struct FlowGraph {
  // It may be empty, where many calls or returns meet.
  struct Block {
    Index first = 0;
    Index end = 0;
    llvm::SmallVector<BlockId, 2> successors;
    u32 predecessors = 0;
    BlockId last_predecessor = 0;
  };

  // Throws Unsupported for too much code.
  explicit FlowGraph(const KernelContext& context);

  std::span<const Instruction> instructions_of(const Block& block) const {
    return block.first == block.end ? std::span<const Instruction>()
                                    : std::span(&code[block.first], block.end - block.first);
  }

  // A copied callee has several.
  std::vector<BlockId> blocks_with(Index instruction) const;

  DecodedCode code;
  // The first is the entry.
  std::vector<Block> blocks;
  // Why some path could not be followed to its end.
  std::optional<std::string> obstacle;
  // Somewhere it turns on the mode in which M0 shifts the VGPRs that an instruction names.
  bool indexes_vgprs = false;

 private:
  // Made on first use.
  mutable std::multimap<Index, BlockId> by_end_;
};

// Hands out the blocks that have news, the earliest in the code first, so that most are visited once.
class Worklist {
 public:
  explicit Worklist(const FlowGraph& graph) : graph_(graph), is_queued_(graph.blocks.size()) {}

  void add(BlockId block) {
    if (!is_queued_[block]) queue_.emplace(graph_.blocks[block].first, block);
    is_queued_[block] = true;
  }
  std::optional<BlockId> take() {
    if (queue_.empty()) return {};
    const BlockId block = queue_.top().second;
    queue_.pop();
    is_queued_[block] = false;
    return block;
  }

 private:
  using Entry = std::pair<Index, BlockId>;

  const FlowGraph& graph_;
  std::vector<bool> is_queued_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace lanediff::scan
