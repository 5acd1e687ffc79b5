#pragma once

// Runs one wave's operations, and writes down how some of its lanes' values follow from the launch's inputs.
// What comes from another work-item counts as a constant.

#include <unordered_map>

#include "reference/machine/code.h"
#include "solve/symbolic_memory.h"

namespace lanediff::reference {

class Follower {
 public:
  explicit Follower(Following& following);

  // Once the wave has its arguments.
  void start(Wave& wave);
  // Throws Stop, also once the wave has ended.
  void step(Wave& wave, const Op& op);
  void moved(const Register& to, const Register& from, LaneMask lanes);
  void entered(u32 block, LaneMask lanes);

 private:
  using Terms = std::array<solve::TermId, Following::kMostLanes>;

  struct Lane {
    unsigned number;
    // Its place in Terms.
    size_t seat;
    solve::Trace& trace;
    solve::SymbolicMemory memory;
  };

  // 0 for a value that does not follow from any input.
  solve::TermId term_of(const Lane& lane, const Register& value) const;
  void note_branch(const Wave& wave, const Op& op, Lane& lane);
  solve::TermId follow(Wave& wave, const Op& op, Lane& lane);
  solve::TermId follow_rule(Wave& wave, const Op& op, Lane& lane);
  u64 address_in(const Wave& wave, const Operand& pointer, Space space, Lane& lane);

  Following& following_;
  std::vector<Lane> lanes_;
  std::unordered_map<const Register*, Terms> terms_;
};

}  // namespace lanediff::reference
