#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

// Judges each kernel and function of LLVM IR that has no launch. `heading` is as CompiledCase takes it.
// Throws InputError and Unsupported.
std::vector<Result> judge_ir_file(const Case& subject, const std::optional<Target>& target,
                                  const JudgeSettings& settings, Result& heading);

}  // namespace lanediff
