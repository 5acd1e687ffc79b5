#pragma once

#include <limits>

#include "emulator/dispatch.h"
#include "emulator/disturbance.h"
#include "emulator/observer.h"
#include "emulator/printed.h"

namespace lanediff {

// A step is one instruction of one wave.
struct StepLimits {
  u64 workgroup = 250'000'000;
  u64 launch = std::numeric_limits<u64>::max();
};

// Follows one wave, an instruction at a time. That wave then has no disturbance of rounding.
struct Stepper {
  u64 workgroup = 0;
  unsigned wave = 0;
  // Is given the step too, which counts from 1.
  std::function<void(const Wave&, const Instruction&, u64)> before_each;
  // Blocks that end before this step run at full speed, and are not shown.
  u64 from = 1;
  // Hears that the last instruction has run, and that the next may never come.
  std::function<void(const Wave&)> paused = [](const Wave&) {};

  bool follows(const Wave& one) const { return one.workgroup == workgroup && one.index == wave; }
};

struct RunOptions {
  Disturbance disturbance;
  StepLimits limits;
  MakeObservers make_observers;
  // If set, an access out of bounds goes here, and the run carries on without it.
  std::function<void(const OutOfBounds&)> on_fault;
  std::optional<Stepper> stepper;
  // With more than one, workgroups that race on global memory make the result depend on chance.
  unsigned threads = 1;
};

struct Run {
  Stop stop;
  // The launch's buffers and variables, in its order, as the run left them.
  std::vector<Bytes> buffers;
  std::vector<Printed> printed;
  u64 steps = 0;
  u64 longest_workgroup_steps = 0;
  bool has_stored = false;
  bool has_used_atomics = false;
  bool has_read_environment = false;

  bool finished() const { return stop.kind == Stop::Kind::Finished; }
};

// On one thread, a pure function of the dispatch and the disturbance.
Run run_on_emulator(const Dispatch& dispatch, const RunOptions& options);

}  // namespace lanediff
