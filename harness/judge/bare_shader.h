#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

// Judges a shader that has no launch. `heading` is as CompiledCase takes it. Throws InputError and
// Unsupported.
std::vector<Result> judge_bare_shader(const Case& subject, const std::optional<Target>& target,
                                      const JudgeSettings& settings, Result& heading);

}  // namespace lanediff
