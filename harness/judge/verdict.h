#pragma once

#include "judge/values.h"
#include "result/result.h"

namespace lanediff {

// Sets the verdict, reason, findings and notes from one examined side, or from BEFORE and AFTER.
void decide(Result& result, std::span<Contestant> sides, const Launch& launch, const ValueRules& rules);

}  // namespace lanediff
