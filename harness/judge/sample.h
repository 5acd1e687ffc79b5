#pragma once

#include "judge/evidence.h"
#include "judge/executor.h"

namespace lanediff {

// Where the reference could run only some workgroups, holds what those store against the builds. That can
// show a fault, but it clears no build. Returns what to add to the reference's message.
std::string weigh_sample(const ReferenceRun& sample, const Launch& launch,
                         std::span<const Execution> executions, LaunchEvidence& evidence);

}  // namespace lanediff
