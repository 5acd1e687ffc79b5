#pragma once

#include "judge/trial.h"

namespace lanediff {

// One result for each selected kernel of a source that no case describes.
std::vector<Result> judge_bare_kernels(const Trial& trial);

}  // namespace lanediff
