#pragma once

// What may not happen while a memory instruction is in flight.

#include "checks/alarm.h"
#include "checks/wait_counters.h"

namespace lanediff::waits {

inline constexpr Rule kLdsCopy{"lds-before-copy", FindingKind::MissingWait,
                               "LDS is used while a load straight into it is in flight"};
inline constexpr Rule kBarrier{"lds-store-at-barrier", FindingKind::MissingWait,
                               "another wave uses LDS whose store was still in flight at the barrier",
                               SourceFault::BareBarrier};

std::vector<const Rule*> all_rules();

// The rule that `later` breaks by using a register of `load`, in whatever lanes they share. Null if it breaks
// none. `issued` is what `later` itself has to be waited for.
const Rule* rule_broken(const WaitCounters& counters, const Instruction& load, const PendingAccess& pending,
                        const Instruction& later, const PendingAccess& issued);
// For such a rule. `wait` would have completed the load.
Alarm explain(const Rule& rule, const Instruction& load, const Site& site, const std::string& wait,
              const Subtarget& subtarget);
std::string citation(const Instruction& access, const Subtarget& subtarget);

}  // namespace lanediff::waits
