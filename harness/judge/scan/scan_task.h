#pragma once

#include "judge/batch.h"

namespace lanediff {

// One result for each kernel, and one for what could not be read or compiled.
std::vector<Result> scan_task(const Task& task, const JudgeSettings& settings);

}  // namespace lanediff
