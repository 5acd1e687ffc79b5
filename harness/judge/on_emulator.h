#pragma once

#include "judge/trial.h"

namespace lanediff {

// Below this, starting threads costs more than they save.
constexpr u64 kLeastWorkgroupsForThreads = 8;

bool is_xnack_on(const Target& asked, const CodeObject& code);

Result judge_on_emulator(const Trial& trial, const std::optional<std::string>& kernel, const Launch& launch,
                         unsigned threads, const ReferenceRun* reference = nullptr);

}  // namespace lanediff
