#pragma once

#include <set>

#include "scan/flow_graph.h"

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
};

// The fewest instructions from `earlier` to where a rule is broken. `states_at` gives a block's states at its
// start, and `advance` passes one instruction and returns whether the rule was just broken.
template <class State>
std::optional<Path> shortest_path(const FlowGraph& graph, const Instruction& earlier, const auto& states_at,
                                  const auto& advance) {
  constexpr size_t kMostLegs = 100'000;
  constexpr size_t kNoLeg = SIZE_MAX;
  struct Leg {
    BlockId block;
    Index first;
    size_t previous;
    State state;
  };
  std::deque<Leg> legs;
  std::set<std::pair<size_t, size_t>> queue;
  const Index origin = graph.code.index_of(earlier);
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    const FlowGraph::Block& block = graph.blocks[id];
    if (origin < block.first || origin >= block.end) continue;
    for (State state : states_at(id)) {
      for (Index index = block.first; index <= origin; ++index) advance(state, graph.code[index]);
      queue.emplace(0, legs.size());
      legs.push_back({id, origin + 1, kNoLeg, std::move(state)});
    }
  }

  const auto path_to = [&](size_t last, size_t length) {
    Path path{length};
    u64 next = graph.code[legs[last].first].address;
    for (size_t leg = legs[last].previous; leg != kNoLeg; leg = legs[leg].previous) {
      const auto instructions = graph.instructions_of(graph.blocks[legs[leg].block]);
      if (instructions.empty()) continue;
      const Instruction& end = instructions.back();
      if (control_of(end) == Control::Branch || control_of(end) == Control::Jump)
        path.turns.push_back({&end, next != end.next_address()});
      next = instructions.front().address;
    }
    std::ranges::reverse(path.turns);
    return path;
  };
  std::set<std::pair<BlockId, State>> visited;
  while (!queue.empty() && legs.size() < kMostLegs) {
    auto [length, place] = queue.extract(queue.begin()).value();
    Leg& leg = legs[place];
    if (leg.previous != kNoLeg && !visited.emplace(leg.block, leg.state).second) continue;
    State state = std::move(leg.state);
    for (Index index = leg.first; index < graph.blocks[leg.block].end; ++index, ++length) {
      if (advance(state, graph.code[index])) return path_to(place, length);
    }
    for (const BlockId next : graph.blocks[leg.block].successors) {
      queue.emplace(length, legs.size());
      legs.push_back({next, graph.blocks[next].first, place, state});
    }
  }
  return std::nullopt;
}

}  // namespace lanediff::scan
