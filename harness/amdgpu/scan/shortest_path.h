#pragma once

#include <set>
#include "scan/scalar_facts.h"

namespace lanediff::scan {

struct Path {
  struct Turn {
    const Instruction* instruction;
    bool is_taken;
  };

  // Of the instructions between its ends.
  size_t length = 0;
  // Its branches, calls and returns.
  std::vector<Turn> turns;
  // Its branches rule each other out, as do those of every other path.
  bool is_ruled_out = false;
};

// How a rule stands after one more instruction.
enum class Progress : u8 { Open, Met, Broken };

// Finds the fewest instructions from `earlier` to where a rule is broken. `states_at` gives the rule's states
// at the start of a block, and `advance` takes one past an instruction.
template <class State, class StatesAt, class Advance>
class PathSearch {
 public:
  PathSearch(const FlowGraph& graph, const Instruction& earlier, const StatesAt& states_at,
             const Advance& advance)
      : graph_(graph), origin_(graph.code.index_of(earlier)), states_at_(states_at), advance_(advance) {}

  std::optional<Path> run() {
    std::optional<Path> any = search(false);
    if (!any || any->turns.empty()) return any;
    if (std::optional<Path> possible = search(true)) return possible;
    any->is_ruled_out = queue_.empty();
    return any;
  }

 private:
  static constexpr size_t kMostLegs = 100'000;
  static constexpr size_t kNoLeg = SIZE_MAX;

  // A block, or for the first what follows `earlier` in it.
  struct Leg {
    BlockId block;
    Index first;
    size_t previous;
    State state;
    ScalarFacts facts;
  };

  void start(bool weighs_branches) {
    legs_.clear();
    queue_.clear();
    for (const BlockId id : graph_.blocks_with(origin_)) {
      const FlowGraph::Block& block = graph_.blocks[id];
      for (State state : states_at_(id)) {
        ScalarFacts facts = weighs_branches ? ScalarFacts::on_entering(graph_, id) : ScalarFacts();
        for (Index index = block.first; index <= origin_; ++index) {
          advance_(state, graph_.code[index]);
          if (weighs_branches) facts.pass(graph_.code[index]);
        }
        queue_.emplace(0, legs_.size());
        legs_.push_back({id, origin_ + 1, kNoLeg, std::move(state), std::move(facts)});
      }
    }
  }

  std::optional<Path> search(bool weighs_branches) {
    start(weighs_branches);
    std::map<std::pair<BlockId, State>, std::vector<ScalarFacts>> visited;
    while (!queue_.empty() && legs_.size() < kMostLegs) {
      auto [length, place] = queue_.extract(queue_.begin()).value();
      Leg& leg = legs_[place];
      State state = std::move(leg.state);
      ScalarFacts facts = std::move(leg.facts);
      if (leg.previous != kNoLeg && !is_new(facts, visited[{leg.block, state}])) continue;
      Progress progress = Progress::Open;
      for (Index index = leg.first; index < graph_.blocks[leg.block].end && progress == Progress::Open;
           ++index, ++length) {
        progress = advance_(state, graph_.code[index]);
        if (weighs_branches) facts.pass(graph_.code[index]);
      }
      if (progress == Progress::Broken) return path_to(place, length - 1);
      if (progress == Progress::Met) continue;
      for (const BlockId next : graph_.blocks[leg.block].successors) {
        ScalarFacts further = facts;
        if (weighs_branches && !further.take_edge(graph_, leg.block, next)) continue;
        queue_.emplace(length, legs_.size());
        legs_.push_back({next, graph_.blocks[next].first, place, state, std::move(further)});
      }
    }
    return std::nullopt;
  }

  // Past a few cases, it keeps only what they share.
  static bool is_new(ScalarFacts& facts, std::vector<ScalarFacts>& cases) {
    constexpr size_t kMostCases = 8;
    if (!std::ranges::all_of(cases, [&](ScalarFacts known) { return known.intersect(facts); })) return false;
    if (cases.size() < kMostCases) cases.push_back(facts);
    cases.back().intersect(facts);
    facts = cases.back();
    return true;
  }

  Path path_to(size_t last, size_t length) const {
    Path path{length};
    u64 next = graph_.code[legs_[last].first].address;
    for (size_t leg = legs_[last].previous; leg != kNoLeg; leg = legs_[leg].previous) {
      const auto instructions = graph_.instructions_of(graph_.blocks[legs_[leg].block]);
      if (instructions.empty()) continue;
      const Instruction& end = instructions.back();
      if (control_of(end) == Control::Branch || control_of(end) == Control::Jump)
        path.turns.push_back({&end, next != end.next_address()});
      next = instructions.front().address;
    }
    std::ranges::reverse(path.turns);
    return path;
  }

  const FlowGraph& graph_;
  const Index origin_;
  const StatesAt& states_at_;
  const Advance& advance_;
  std::deque<Leg> legs_;
  // By length.
  std::set<std::pair<size_t, size_t>> queue_;
};

template <class State, class StatesAt, class Advance>
std::optional<Path> shortest_path(const FlowGraph& graph, const Instruction& earlier,
                                  const StatesAt& states_at, const Advance& advance) {
  return PathSearch<State, StatesAt, Advance>(graph, earlier, states_at, advance).run();
}

}  // namespace lanediff::scan
