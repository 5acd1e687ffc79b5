// Counts the wait states between instructions that hardware does not interlock, along each wave's own path.
//
// What a block clashes with depends only on the history that leads into it. So the checker builds, as waves
// run, a graph whose nodes are a block and the history after it. Only a new edge is checked, and a wave on a
// known path just follows a pointer.

#include <fmt/core.h>

#include <utility>

#include "checks/checkers.h"
#include "checks/hazard/explain.h"

namespace lanediff {
namespace hazard {
namespace {

// Past this, the graph is dropped and grows again.
constexpr size_t kMostEdges = 1 << 15;

constexpr Rule kShiftAmount =
    named("shift-amount-last-vgpr", "a 64-bit shift takes its amount from the last VGPR that the wave has");

struct Node;

struct Edge {
  const Block* block = nullptr;
  Node* node = nullptr;
};

struct Node {
  // The two that were added or looked up last, which are all there are unless the block ends in a jump.
  std::array<Edge, 2> edges;
  const History* history = nullptr;
};

class HazardChecker final : public Observer {
 public:
  HazardChecker(const Dispatch& dispatch, Alarms& alarms)
      : dispatch_(dispatch), alarms_(alarms), rulebook_(dispatch.program.processor().generation) {
    start_ = node_for(nullptr, {});
  }

  void wave_started(const Wave& wave, std::span<const PresetRegister>) override {
    waves_[wave.index] = start_;
  }

  void block_ran(const Wave& wave, const Block& block) override {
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
  [[gnu::noinline]] void leave_known_path(const Wave& wave, const Block& block) {
    if (edges_.size() >= kMostEdges) forget_graph();
    Node*& node = waves_[wave.index];
    Node*& next = edges_[{node, &block}];
    if (next == nullptr) next = node_for(&block, check(wave, block, *node->history));
    node->edges = {Edge{&block, next}, node->edges[0]};
    node = next;
  }

  Node* node_for(const Block* block, History history) {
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
  History check(const Wave& wave, const Block& block, History history) {
    u64 clock = wave.registers.clock - block.instructions.size();
    for (const Instruction& instruction : block.instructions) {
      Site site = wave.site(instruction);
      site.clock = ++clock;
      const Step step(instruction, rulebook_.generation);
      for (const Clash& clash : history.clashes_with(step, rulebook_))
        alarms_.raise(explain(clash, site, dispatch_.program.processor()));
      if (step.is(kShift64)) check_shift_amount(site);
      history.append(step, rulebook_);
    }
    return history;
  }

  // The one rule about a single instruction. No wait state mends it.
  void check_shift_amount(const Site& site) {
    const Operand& amount = site.instruction->sources[0];
    const bool is_last = amount.kind == Operand::Kind::Vector && amount.reg + 1U == kVgpr0 + dispatch_.vgprs;
    if (rulebook_.generation != Generation::Cdna2 || !is_last || dispatch_.agprs != 0) return;
    alarms_.raise({.rule = &kShiftAmount,
                   .site = site,
                   .reg = amount.reg,
                   .message = fmt::format("{}, {}", kShiftAmount.summary, register_name(amount.reg)),
                   .citation = citation(Origin::Llvm, {}, rulebook_.generation),
                   .mend = "keep the amount in another VGPR"});
  }

  std::array<Node*, kMaxWavesPerWorkgroup> waves_{};
  const Dispatch& dispatch_;
  Alarms& alarms_;
  const Rulebook rulebook_;
  std::map<std::pair<const Block*, History>, Node> nodes_;
  std::map<std::pair<const Node*, const Block*>, Node*> edges_;
  Node* start_ = nullptr;
};

}  // namespace
}  // namespace hazard

Checker hazard_checker() {
  std::vector<const Rule*> rules;
  for (const hazard::Row* row : hazard::all_rows()) rules.push_back(&row->rule);
  rules.push_back(&hazard::kShiftAmount);
  return checker_of<hazard::HazardChecker>(std::move(rules));
}

}  // namespace lanediff
