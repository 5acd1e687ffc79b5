#pragma once

#include "judge/trial.h"

namespace lanediff {

Result judge_on_emulator(const Trial& trial, const std::optional<std::string>& kernel, const Launch& launch,
                         unsigned threads);

}  // namespace lanediff
