// A callee that starts by waiting for all its caller's loads, as a compiler's does, has one copy for all
// calls. Any other gets a copy for each call, so that what is in flight returns only to where it came from.

#include "scan/flow_graph.h"

#include <llvm/ADT/DenseMap.h>

#include <set>

#include "checks/hazard/path_rules.h"
#include "checks/wait_counters.h"
#include "emulator/wave_setup.h"
#include "explain/location.h"
#include "scan/jump_targets.h"
#include "support/error.h"

namespace lanediff::scan {
namespace {

// Paths that differ at a block's start mostly agree some instructions on, and the rest is then followed once.
constexpr Index kLongestBlock = 32;
constexpr unsigned kMostCopyDepth = 4;
constexpr size_t kMostBlocks = 2'000'000;
constexpr Reg kReturnAddress = 30;
constexpr std::string_view kUnknownJump = "jumps to an address that only a run can tell";

class Builder {
 public:
  Builder(const KernelContext& context, FlowGraph& graph)
      : context_(context), graph_(graph), code_(graph.code) {}

  void run() {
    frames_.push_back({.entry = add_hub()});
    const u64 entry = context_.program.base() + context_.kernel.entry;
    // Old firmware starts at the first, and loads the arguments that newer firmware preloads.
    link(0, entry, 0);
    link(0, entry + bytes_before_start(context_.kernel, context_.subtarget()), 0);
    while (!work_.empty()) {
      const Node node = work_.back();
      work_.pop_back();
      fill(node);
    }
    if (!can_end_ && !graph_.obstacle) graph_.obstacle = "no path reaches the end of the kernel";
  }

 private:
  using FrameId = u32;

  // One copy of a callee. The first is the kernel's.
  struct Frame {
    BlockId entry = 0;
    BlockId exit = 0;
    unsigned depth = 0;
    // Where its call put the return address.
    Reg link = kReturnAddress;
  };

  struct Node {
    BlockId block;
    FrameId frame;
    const DecodedCode::Function* function;
  };

  BlockId add_hub() {
    if (graph_.blocks.size() == kMostBlocks) throw Unsupported("the kernel has over {} blocks", kMostBlocks);
    graph_.blocks.emplace_back();
    return graph_.blocks.size() - 1;
  }

  void add_edge(BlockId from, BlockId to) {
    auto& successors = graph_.blocks[from].successors;
    if (!successors.empty() && successors.back() == to) return;
    successors.push_back(to);
    ++graph_.blocks[to].predecessors;
    graph_.blocks[to].last_predecessor = from;
  }

  void give_up(BlockId block, std::string_view why) {
    if (graph_.obstacle) return;
    const FlowGraph::Block& stuck = graph_.blocks[block];
    if (stuck.end == 0) {
      graph_.obstacle = fmt::format("a call or the kernel's entry {}", why);
      return;
    }
    const Location at = locate(context_, code_[stuck.end - 1]);
    graph_.obstacle = fmt::format("`{}` at {}+{:#x} {}", at.instruction, at.function, at.pc, why);
  }

  const DecodedCode::Function* function_at(u64 address) {
    const DecodedCode::Function* function = code_.function_at(address);
    if (function == nullptr || !surveyed_.insert(function).second) return function;
    JumpTargets own = find_jump_targets(context_, code_, *function);
    is_label_.resize(code_.size());
    for (const Index label : own.labels) is_label_[label] = true;
    targets_.of_jumps.merge(own.of_jumps);
    targets_.decided_branches.merge(own.decided_branches);
    return function;
  }

  BlockId block_at(Index first, FrameId frame, const DecodedCode::Function& function) {
    const auto [place, is_new] = by_start_.try_emplace({first, frame}, graph_.blocks.size());
    if (is_new) {
      graph_.blocks[add_hub()].first = first;
      work_.push_back({place->second, frame, &function});
    }
    return place->second;
  }

  void link(BlockId from, u64 address, FrameId frame) {
    const DecodedCode::Function* function = function_at(address);
    const std::optional<Index> first = function != nullptr ? code_.find(*function, address) : std::nullopt;
    if (!first) return give_up(from, "leads to no instruction");
    add_edge(from, block_at(*first, frame, *function));
  }

  void fill(const Node& node) {
    const Index first = graph_.blocks[node.block].first;
    Index last = first;
    const auto ends_block = [&](const Instruction& instruction) {
      const Control control = control_of(instruction);
      return instruction.opcode == nullptr || control == Control::Branch || control == Control::Jump ||
             !falls_through(instruction);
    };
    while (!ends_block(code_[last]) && last + 1 < node.function->end && !is_label_[last + 1] &&
           last + 1 - first < kLongestBlock)
      ++last;
    graph_.blocks[node.block].end = last + 1;
    leave(node, last);
  }

  void leave(const Node& node, Index last) {
    const Instruction& instruction = code_[last];
    const Control control = control_of(instruction);
    // Nothing receives a message in the emulator, but one has no effect on what follows.
    if (instruction.opcode == nullptr && instruction.op_class != OpClass::Message)
      return give_up(node.block, "cannot be followed: " + instruction.unsupported_reason);
    can_end_ |= control == Control::End || control == Control::Trap;
    std::optional<BlockId> next;
    const auto decided = targets_.decided_branches.find(last);
    const bool is_decided = decided != targets_.decided_branches.end();
    if (falls_through(instruction) && last + 1 < node.function->end && !(is_decided && decided->second))
      next = block_at(last + 1, node.frame, *node.function);
    const bool is_transfer = control == Control::Branch || control == Control::Jump;
    const bool is_call = is_transfer && instruction.result.dwords != 0;
    if (falls_through(instruction) && last + 1 == node.function->end)
      next = block_after_end(instruction.next_address(), node.frame);
    if (is_call) return call(node, last, next);
    if (next) add_edge(node.block, *next);
    if (!is_transfer || (is_decided && !decided->second)) return;

    if (const std::optional<std::vector<u64>> addresses = addresses_of(last)) {
      for (const u64 address : *addresses) link(node.block, address, node.frame);
      return;
    }
    leave_callee(node, last);
  }

  // Assembly may run on into the next symbol. So may a compiler's `unreachable`, but that comes to padding, a
  // kernel, or a compiler's function.
  std::optional<BlockId> block_after_end(u64 address, FrameId frame) {
    const Symbol* symbol = context_.program.function_at(address);
    if (symbol == nullptr || is_kernel(*symbol)) return {};
    const DecodedCode::Function& function = *function_at(address);
    const std::optional<Index> first = code_.find(function, address);
    Index start = first.value_or(function.end);
    while (start < function.end && control_of(code_[start]) == Control::Nop) ++start;
    if (start == function.end || control_of(code_[start]) == Control::Trap ||
        awaits_all_loads(start, function))
      return {};
    return block_at(*first, frame, function);
  }

  bool is_kernel(const Symbol& function) {
    if (kernels_.empty()) {
      for (const Kernel& kernel : context_.program.code().kernels()) kernels_.insert(kernel.entry);
    }
    return kernels_.contains(function.address);
  }

  bool awaits_all_loads(Index index, const DecodedCode::Function& function) const {
    using enum PendingAccess::Order;
    const WaitCounters counters(context_);
    PendingAccess loads{{AnyOrder, AnyOrder, Done, counters.has_extended_counts ? AnyOrder : Done}};
    for (; index < function.end && control_of(code_[index]) == Control::Wait; ++index)
      loads.wait(counters.counts_of(code_[index]));
    return loads.is_done();
  }

  // Of the instructions that fall through to it.
  const Instruction* last_writer(Index jump, Reg reg, const DecodedCode::Function& function) const {
    for (Index after = jump; after > function.first && falls_through(code_[after - 1]); --after) {
      if (hazard::includes(code_[after - 1].writes, reg)) return &code_[after - 1];
    }
    return nullptr;
  }

  // A return address may be saved and restored, but arithmetic on it leads elsewhere.
  void leave_callee(const Node& node, Index jump) {
    const Frame frame = frames_[node.frame];
    const Operand source = code_[jump].sources[0];
    const Instruction* writer = last_writer(jump, source.reg, *node.function);
    const bool is_computed =
        writer != nullptr && (writer->format == Format::Sop2 || writer->format == Format::Sopk);
    const bool is_restored = writer != nullptr && writer->op_class == OpClass::ReadLane;
    const bool returns = source.kind == Operand::Kind::Scalar && source.reg == frame.link;
    if (node.frame == 0 || (returns ? is_computed : frame.depth != 0))
      return give_up(node.block, kUnknownJump);
    add_edge(node.block, frame.exit);
    if (returns) return;
    // It may be a tail call through a pointer, if there is another function.
    const FrameId any = frame_of_any_function();
    if (!is_restored && graph_.blocks[frames_[any].entry].successors.size() < 2)
      give_up(node.block, kUnknownJump);
    enter(node.block, any, frame.exit);
  }

  std::optional<std::vector<u64>> addresses_of(Index transfer) const {
    if (control_of(code_[transfer]) == Control::Branch) return std::vector{code_[transfer].branch_target};
    const auto known = targets_.of_jumps.find(transfer);
    return known != targets_.of_jumps.end() ? std::optional(known->second) : std::nullopt;
  }

  void call(const Node& node, Index index, std::optional<BlockId> next) {
    const Reg link_register = code_[index].result.reg;
    const std::optional<std::vector<u64>> addresses = addresses_of(index);
    if (!addresses) {
      const FrameId any = frame_of_any_function();
      if (graph_.blocks[frames_[any].entry].successors.empty())
        give_up(node.block, "calls an address that only a run can tell");
      return enter(node.block, any, next);
    }
    for (const u64 address : *addresses) {
      const DecodedCode::Function* function = function_at(address);
      const std::optional<Index> first = function != nullptr ? code_.find(*function, address) : std::nullopt;
      if (!first) return give_up(node.block, "leads to no instruction");
      const unsigned depth = frames_[node.frame].depth + 1;
      const bool is_shared = depth > kMostCopyDepth || awaits_all_loads(*first, *function);
      const auto [shared, is_new] = is_shared ? shared_frames_.try_emplace(address, frames_.size())
                                              : std::pair(shared_frames_.end(), true);
      const FrameId frame = is_new ? frames_.size() : shared->second;
      if (is_new) {
        frames_.push_back({add_hub(), add_hub(), is_shared ? 0 : depth, link_register});
        link(frames_[frame].entry, address, frame);
      }
      enter(node.block, frame, next);
    }
  }

  void enter(BlockId from, FrameId frame, std::optional<BlockId> next) {
    add_edge(from, frames_[frame].entry);
    if (next) add_edge(frames_[frame].exit, *next);
  }

  // A pointer may be to any function of the code object that is no kernel.
  FrameId frame_of_any_function() {
    if (any_function_) return *any_function_;
    any_function_ = frames_.size();
    frames_.push_back({add_hub(), add_hub()});
    for (const Symbol& symbol : context_.program.code().functions()) {
      if (is_kernel(symbol)) continue;
      const DecodedCode::Function& function = *function_at(context_.program.base() + symbol.address);
      // In a stripped file one symbol covers many, and each starts where nothing else leads.
      bool is_led_to = false;
      for (Index index = function.first; index < function.end; ++index) {
        const Control control = control_of(code_[index]);
        is_led_to |= is_label_[index] && index != function.first;
        if (!is_led_to && (control == Control::Nop || control == Control::Trap)) continue;
        if (!is_led_to) add_edge(frames_[*any_function_].entry, block_at(index, *any_function_, function));
        is_led_to = falls_through(code_[index]) || (control == Control::Trap && is_led_to);
      }
    }
    return *any_function_;
  }

  const KernelContext& context_;
  FlowGraph& graph_;
  DecodedCode& code_;
  std::set<const DecodedCode::Function*> surveyed_;
  JumpTargets targets_;
  std::vector<bool> is_label_;
  llvm::DenseMap<std::pair<Index, FrameId>, BlockId> by_start_;
  std::vector<Frame> frames_;
  std::map<u64, FrameId> shared_frames_;
  std::optional<FrameId> any_function_;
  std::set<u64> kernels_;
  std::vector<Node> work_;
  bool can_end_ = false;
};

}  // namespace

FlowGraph::FlowGraph(const KernelContext& context) : code(context) {
  Builder(context, *this).run();
  for (Index index = 0; index < code.size() && !indexes_vgprs; ++index)
    indexes_vgprs = code[index].format == Format::Sopc && code[index].opcode != nullptr &&
                    code[index].opcode->has(Trait::WritesM0);
}

std::vector<BlockId> FlowGraph::blocks_with(Index instruction) const {
  for (BlockId id = by_end_.size(); id < blocks.size(); ++id) by_end_.emplace(blocks[id].end, id);
  std::vector<BlockId> found;
  for (auto next = by_end_.upper_bound(instruction);
       next != by_end_.end() && next->first <= instruction + kLongestBlock; ++next) {
    if (blocks[next->second].first <= instruction) found.push_back(next->second);
  }
  return found;
}

}  // namespace lanediff::scan
