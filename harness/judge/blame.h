#pragma once

#include "judge/evidence.h"

namespace lanediff {

// Whether a finding of that build is held against it. What a correct compiler also makes of a faulty source
// counts only where something clears the source.
bool is_blamed(const Finding& finding, size_t build, const LaunchEvidence& launch, Question question);

// AFTER's blamed findings that BEFORE lacks.
std::vector<Finding> new_faults(const LaunchEvidence& launch, Question question);

// Why a finding that is not blamed may be the source's or the launch's own doing.
Doubt doubt_about(const Finding& finding, const LaunchEvidence& launch);

}  // namespace lanediff
