#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

// One result for each selected kernel of a source that no case describes.
std::vector<Result> judge_bare_kernels(const CompiledCase& compiled_case);

// Stands for all its kernels, where the last build has no code.
Result result_of_crash(const CompiledCase& compiled_case);

}  // namespace lanediff
