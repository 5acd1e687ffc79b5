#pragma once

#include "judge/trial.h"

namespace lanediff {

// On a real device, which shows how a kernel ended and its outputs, and nothing else.
Result judge_on_device(const Trial& trial, const std::optional<std::string>& kernel, const Launch& launch,
                       const ReferenceRun* reference);

}  // namespace lanediff
