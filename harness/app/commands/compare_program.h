#pragma once

#include "commands/options.h"

namespace lanediff {

// `compare OLD NEW [PATH...] -- PROGRAM`: runs the program on the emulator, and judges its launches on both
// builds. Returns the exit code. Throws InputError.
int run_compare_program(const JudgeOptions& options, const std::vector<std::string>& program);

}  // namespace lanediff
