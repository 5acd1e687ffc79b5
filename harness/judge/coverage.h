#pragma once

#include "judge/trial.h"

namespace lanediff {

// Whether the two builds gave the kernel the same code, so that one run stands for both.
bool has_same_code(const LoadedKernel& before, const LoadedKernel& after);

// Turns Result::executed, which may join several launches, into the coverage and the changes that never ran.
// `kernel` is a name as find_kernel takes it.
void settle_coverage(Result& result, const Trial& trial, const std::optional<std::string>& kernel);

}  // namespace lanediff
