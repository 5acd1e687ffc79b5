#pragma once

#include "scan/flow_graph.h"

namespace lanediff::scan {

// What the branches along a path say of SGPRs, VCC and EXEC. Assembly often tests one value twice, and skips
// a wait only where it has skipped the load. A constant counts only once paths have met, as a flag does, so
// that code which is switched off is still checked.
class ScalarFacts {
 public:
  // At the start of a block, from the branches that every path to it has just passed.
  static ScalarFacts on_entering(const FlowGraph& graph, BlockId block);

  void pass(const Instruction& instruction);
  // Returns false if no values can take the edge, or that depends on a counter which the path has tested.
  bool take_edge(const FlowGraph& graph, BlockId from, BlockId to);
  // Keeps what both know. Returns whether that is less.
  bool intersect(const ScalarFacts& other);

 private:
  // The compare gives `outcome` for `reg` plus `offset`, in place of its first SGPR.
  struct Fact {
    const Instruction* compare;
    Reg reg;
    u32 offset = 0;
    bool outcome = false;

    bool operator==(const Fact&) const = default;
  };

  struct Flag {
    Reg reg;
    u32 value;
    bool has_met_others = false;

    bool operator==(const Flag&) const = default;
  };

  // Whether a branch found its condition to be zero. That holds while the condition stays, or with a `maker`
  // for what that instruction gives while its sources stay.
  struct Test {
    Reg condition;
    const Instruction* maker;
    bool is_zero;

    bool operator==(const Test&) const = default;
  };

  void forget_tests(const Instruction& writer);
  bool repeats_tests(const FlowGraph& graph, RegisterRange condition, bool is_zero);
  bool take_branch(const FlowGraph& graph, BlockId from, BlockId to);
  bool is_copy_of_a_tested_sgpr(const FlowGraph& graph, Reg reg) const;
  bool can_all_hold(const Fact& latest) const;

  std::vector<Fact> facts_;
  // The compare whose result is in SCC.
  std::optional<Fact> scc_;
  // Or the SGPR whose bits it tells of.
  std::optional<Reg> bits_in_scc_;
  std::vector<Flag> flags_;
  std::vector<Test> tests_;
  // Those whose results are in SCC and VCC, and would be the same if they ran again.
  std::vector<const Instruction*> makers_;
};

}  // namespace lanediff::scan
