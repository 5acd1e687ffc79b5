#pragma once

#include "cli/options.h"
#include "judge/batch.h"

namespace lanediff {

// A shell command that judges what `result` judged and little else. Empty for a pass.
std::string reproducing_command(const JudgeOptions& options, const Task& task, const Result& result);

}  // namespace lanediff
