#pragma once

// Unsettles what a cross-lane operation gives where the lanes of a loop's other trips may join it. That
// depends on trips yet to come, so a launch with such an operation runs again: the first run finds the
// operations, the second their inputs, and later ones try each trip's lanes with each other trip's.

#include "reference/machine/loop_watch.h"

namespace lanediff::reference {

class OpenSets {
 public:
  // Runs `op` by `run`.
  void run_op(Wave& wave, const Op& op, Run run);
  // Ends a run of the launch, and says whether the next would learn more.
  bool wants_another_run();
  bool may_have_any() const {
    return !open_.empty() || !std::ranges::includes(evidence.pinned, evidence.parted);
  }
  void abandon_run() {
    visits_.clear();
    doubts_ = 0;
  }

  LoopEvidence evidence;

 private:
  struct Visit {
    u64 trip = 0;
    LaneMask lanes = 0;
    std::vector<Register> inputs;
  };
  // By the numbers of the wave and of its loop.
  using Visits = std::map<std::tuple<u32, u64, LoopedOp>, std::vector<Visit>>;

  // Notes this visit, and gives those of the other trips.
  std::vector<const Visit*> visit(Wave& wave, const Op& op);

  std::set<LoopedOp> open_;
  Visits visits_;
  Visits earlier_visits_;
  // The bits in doubt among the inputs of those visits.
  u64 doubts_ = 0;
  std::optional<u64> earlier_doubts_;
};

// For an operation whose result depends on which lanes run it.
void run_across_lanes(Wave& wave, const Op& op, Run run);
template <Run kRun>
void across_lanes(Wave& wave, const Op& op) {
  run_across_lanes(wave, op, kRun);
}

}  // namespace lanediff::reference
