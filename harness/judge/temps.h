#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

struct Temps {
  fs::path folder;
  // For each build, the copy of the IR that the IR interpreter runs, if there is one.
  std::vector<std::optional<fs::path>> reference_ir;
};

// Writes each build's IR, assembly and code object, and the commands that make them, in a folder of the
// case's own within `parent`. It writes over nothing that was edited. Throws InputError.
Temps save_temps(const CompiledCase& compiled_case, const fs::path& parent);

}  // namespace lanediff
