#pragma once

#include <span>

#include "judge/contestant.h"

namespace lanediff {

// Tells whether a difference is the doing of what hardware leaves to chance: the order of waves, of
// workgroups, and of the lanes in an atomic. The first question costs up to three reruns of each side.
class SchedulingProbe {
 public:
  explicit SchedulingProbe(std::span<const Contestant> sides) : sides_(sides) {}

  // `found` differs from `wanted`, which is the buffer's expected values or another build's.
  bool explains(size_t buffer, const Bytes& wanted, const Bytes& found, double tolerance, bool is_expected);

 private:
  struct Rerun {
    const Subject* subject;
    bool is_of_lanes;
    Change change;
  };

  const std::vector<Rerun>& reruns();

  std::span<const Contestant> sides_;
  std::optional<std::vector<Rerun>> reruns_;
};

}  // namespace lanediff
