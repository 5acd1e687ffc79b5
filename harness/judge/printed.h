#pragma once

#include "judge/evidence.h"
#include "judge/excuses.h"

namespace lanediff {

// What a kernel prints is an output too. Two builds must print the same messages, in any order, but for what
// rounding and their own addresses do to the numbers in them.
void weigh_printed(std::span<const Execution> executions, Excuses& excuses, LaunchEvidence& evidence);

}  // namespace lanediff
