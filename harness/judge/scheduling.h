#pragma once

#include "judge/witness.h"

namespace lanediff {

// What a buffer is held against.
enum class Standard : u8 { OtherRun, Expected, Reference };

// Tells whether a difference is the doing of what hardware leaves to chance: the order of waves, of
// workgroups, and of the lanes in an atomic. Making one costs up to four reruns of each build.
class SchedulingProbe {
 public:
  // Of each build that finished.
  explicit SchedulingProbe(const std::vector<const CheckedRun*>& subjects);

  // `difference` is from `wanted`.
  bool explains(size_t buffer, const Difference& difference, const Bytes& wanted, Standard standard) const;

 private:
  struct Rerun {
    const CheckedRun* subject;
    bool is_of_lanes;
    CheckedRun::ChangedBuffers changed;
  };

  size_t builds_;
  std::vector<Rerun> reruns_;
};

}  // namespace lanediff
