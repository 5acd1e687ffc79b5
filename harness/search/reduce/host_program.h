#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

// A HIP program that needs no lanediff: it loads a code object, makes a launch, and prints the wrong lanes.
struct HostProgram {
  std::string source;
  // The last build's, as HIP can load it.
  Bytes code_object;
};

// For a case with a launch, and the finding to show. Throws Unsupported where HIP cannot make the launch, or
// its data is too much for a source file.
HostProgram make_host_program(const CompiledCase& compiled_case, const Finding& finding);

}  // namespace lanediff
