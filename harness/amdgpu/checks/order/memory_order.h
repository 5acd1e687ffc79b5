#pragma once

// Checks a launch against the memory model, in a second run that follows every access to its shared pages.

#include "case/sharing.h"
#include "checks/order/rules.h"
#include "checks/order/sharing_map.h"
#include "emulator/run.h"

namespace lanediff::order {

// A conflict that counts only if a run with its reordering ends differently.
struct Suspect {
  enum class Proof : u8 {
    // The reordering is one that hardware allows.
    Change,
    // Other outputs prove nothing, since the load may be an atomic that is free to find the old value once.
    Hang,
    // The IR orders these bytes, so it is enough that the value is used: compilers also widen loads, and
    // guess.
    // The load is given wrong bits to find out.
    Use,
  };

  Conflict conflict;
  Reordering reordering;
  Proof proof = Proof::Change;
  // Whose fault a hang is.
  SourceFault hang_fault = SourceFault::Race;
};

// The other order that a launch with flags is traced in.
constexpr Disturbance kReversed{.wave_order = WaveOrder::Reverse, .reverses_workgroups = true};

struct Trace {
  Disturbance schedule;
  Run run;
  std::vector<Suspect> suspects;
  // The launch was too large to follow to its end.
  bool is_cut_short = false;
};

// The first trace is of the undisturbed run. `source` is null where no IR says which accesses it orders. What
// needs no witness goes to `alarms`.
std::vector<Trace> trace_memory_order(const Dispatch& dispatch, const StepLimits& limits,
                                      SharingMap::Pages pages, const SourceOrder* source, Alarms& alarms);

}  // namespace lanediff::order
