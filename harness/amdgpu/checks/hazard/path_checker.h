#pragma once

// Follows each wave's own path, for rules about which instruction may come after which.
//
// What a block clashes with depends only on the history that leads into it. So the checker builds, as waves
// run, a graph whose nodes are a block and the history after it. Only a new edge is checked, and a wave on a
// known path just follows a pointer.

#include <utility>

#include "checks/alarm.h"
#include "emulator/dispatch.h"
#include "emulator/observer.h"

namespace lanediff::hazard {

// Rules has an ordered type History, and `check(History&, const Site&)`, which appends one instruction.
template <class Rules>
class PathChecker final : public Observer {
 public:
  PathChecker(const Dispatch& dispatch, Alarms& alarms) : rules_(dispatch, alarms) {
    start_ = node_for(nullptr, {});
  }

  bool watches_space(Access::Space) const override { return false; }

  void wave_started(const Wave& wave, std::span<const PresetRegister>) override {
    waves_[wave.index] = start_;
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    Node*& node = waves_[wave.index];
    if (node->edges[0].block == &block) {
      node = node->edges[0].node;
    } else if (node->edges[1].block == &block) {
      node = node->edges[1].node;
    } else {
      leave_known_path(wave, block);
    }
  }

 private:
  using History = Rules::History;

  // Past this, the graph is dropped and grows again.
  static constexpr size_t kMostEdges = 1 << 15;

  struct Node;

  struct Edge {
    const DecodedBlock* block = nullptr;
    Node* node = nullptr;
  };

  struct Node {
    // The two that were added or looked up last, which are all there are unless the block ends in a jump.
    std::array<Edge, 2> edges;
    const History* history = nullptr;
  };

  [[gnu::noinline]] void leave_known_path(const Wave& wave, const DecodedBlock& block) {
    if (edges_.size() >= kMostEdges) forget_graph();
    Node*& node = waves_[wave.index];
    Node*& next = edges_[{node, &block}];
    if (next == nullptr) next = node_for(&block, check(wave, block, *node->history));
    node->edges = {Edge{&block, next}, node->edges[0]};
    node = next;
  }

  Node* node_for(const DecodedBlock* block, History history) {
    auto& [key, node] = *nodes_.try_emplace({block, std::move(history)}).first;
    node.history = &key.second;
    return &node;
  }

  void forget_graph() {
    const auto old_nodes = std::exchange(nodes_, {});
    edges_.clear();
    start_ = node_for(nullptr, {});
    for (Node*& node : waves_) {
      if (node != nullptr) node = node_for(nullptr, *node->history);
    }
  }

  // Returns the history after the block.
  History check(const Wave& wave, const DecodedBlock& block, History history) {
    u64 clock = wave.registers.clock - block.instructions.size();
    for (const Instruction& instruction : block.instructions) {
      Site site = wave.site(instruction);
      site.clock = ++clock;
      rules_.check(history, site);
    }
    return history;
  }

  std::array<Node*, kMaxWavesPerWorkgroup> waves_{};
  const Rules rules_;
  std::map<std::pair<const DecodedBlock*, History>, Node> nodes_;
  std::map<std::pair<const Node*, const DecodedBlock*>, Node*> edges_;
  Node* start_ = nullptr;
};

}  // namespace lanediff::hazard
