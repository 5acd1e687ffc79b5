#pragma once

#include "judge/trial.h"

namespace lanediff {

// Judges a shader that no case describes, on launches made up from its bindings.
Result judge_bare_shader(const Trial& trial);

}  // namespace lanediff
