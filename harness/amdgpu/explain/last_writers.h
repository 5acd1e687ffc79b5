#pragma once

#include "explain/history.h"
#include "explain/trace_wave.h"
#include "result/finding.h"

namespace lanediff {

struct Chain {
  // Latest first, starting with the instruction that reads the registers.
  std::vector<TraceStep> steps;
  // For each step, where to find its value.
  std::vector<Probe> probes;
  bool reaches_unwritten = false;
};

// Follows one lane of `registers`, as the history's last instruction reads them, back through their last
// writers. It shows the nearest writers, and the way to anything remarkable: a register that was never
// written, a write that skipped the lane, a scalar that changed while the lane was off.
Chain follow_last_writers(const Dispatch& dispatch, const History& history,
                          const std::vector<RegisterRange>& registers, unsigned lane);

}  // namespace lanediff
