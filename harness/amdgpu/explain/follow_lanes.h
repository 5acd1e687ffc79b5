#pragma once

#include "emulator/run.h"
#include "solve/trace.h"

namespace lanediff {

// How the operands of some lanes' comparisons and carries follow from a launch's inputs, for the solver.
// There is a trace for each lane, whose places in memory are the launch's own addresses, and whose spots have
// the instructions' addresses as their keys. They last as long as the dispatch's program. Masks are followed
// no further than from one vector instruction to another, so the traces have no conditions.
std::vector<solve::Trace> follow_lanes(const Dispatch& dispatch, u64 workgroup, unsigned wave, u64 lanes,
                                       u64 most_steps);

}  // namespace lanediff
