#pragma once

#include "judge/compiled_case.h"
#include "judge/evidence.h"
#include "scan/scan.h"

namespace lanediff {

// The scans of one kernel: one, or BEFORE's and AFTER's.
LaunchEvidence evidence_of_scans(const std::vector<Scan>& scans);

// For `check` and `compare`. Empty where a build has no code.
std::vector<Scan> scan_builds(const CompiledCase& compiled_case, const std::optional<std::string>& kernel);
// What those scans add to the launches, which ran the instructions `executed` of the last build. Nothing if
// one is incomplete.
std::optional<LaunchEvidence> evidence_beyond_launches(std::vector<Scan> scans,
                                                       const std::vector<u64>& executed);

}  // namespace lanediff
