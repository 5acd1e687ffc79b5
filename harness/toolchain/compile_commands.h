#pragma once

#include "case/case.h"

namespace lanediff {

// By its name, compile_commands.json, in either letter case.
bool is_compilation_database(const fs::path& file);

// A bare case for each HIP file in a compilation database, with the target and the flags that its device
// code is built with. Throws InputError, also where there is no such file.
std::vector<Case> read_compilation_database(const fs::path& file);

}  // namespace lanediff
