#pragma once

// How far rounding can move each output of a launch. Correct builds may fuse, split and reorder float
// operations, and a sum that cancels magnifies that. So the launch is rerun with each inexact result rounded
// up or down at random: an element that stays put is exact, and the others show how many of their digits mean
// anything.

#include "judge/checked_run.h"

namespace lanediff {

class RoundingProbe {
 public:
  // The subject's run must have finished.
  explicit RoundingProbe(const CheckedRun& subject) : subject_(subject) {}

  // Makes two more reruns, which round each result in opposite directions.
  void add_round();
  unsigned rounds() const { return rounds_; }
  // How many rounds in a row that show nothing new are worth their cost.
  unsigned patience() const;

  // The farthest that the float at this byte has moved. Infinite where it became or stopped being finite.
  double spread(size_t buffer, u64 offset) const;
  // The farthest that this byte has moved, round a circle of 256.
  u8 byte_spread(size_t buffer, u64 offset) const;
  // A buffer after a rerun in which every fused multiply-add rounds its product. Null if that did not end.
  const Bytes* unfused(size_t buffer);
  // Of each rerun.
  const std::vector<std::vector<Printed>>& printed() const { return printed_; }

 private:
  void include(size_t buffer, const Bytes& moved);

  const CheckedRun& subject_;
  unsigned rounds_ = 0;
  bool has_unfused_ = false;
  std::optional<CheckedRun::ChangedBuffers> unfused_;
  // For each buffer that has moved, by its floats and by its bytes.
  std::map<size_t, std::vector<double>> spreads_;
  std::map<size_t, Bytes> byte_spreads_;
  std::vector<std::vector<Printed>> printed_;
};

enum class Rounding : u8 {
  // It cannot have made the difference.
  Unexplained,
  // It can, and leaves too few digits to compare.
  Swamped,
  // It can, and the two agree in all digits that it leaves.
  Within,
};

// `least` and `most` are the smaller and the larger of the builds' spreads.
Rounding weigh_rounding(double a, double b, double least, double most);

struct RoundingSorted {
  Difference unexplained;
  Difference swamped;
};

// Sorts the elements in which two contents differ, adding rounds to the probes while that helps. An element
// that rounding moves at all may also differ by `tolerance`, relative to itself.
RoundingSorted sort_by_rounding(std::span<RoundingProbe* const> probes, size_t index, const Buffer& buffer,
                                const Bytes& first, const Bytes& second, const Difference& difference,
                                double tolerance);

}  // namespace lanediff
