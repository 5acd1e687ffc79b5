#pragma once

#include "code_object/code_object.h"

namespace lanediff {

// Builds IR that lanediff wrote itself, which has one kernel, as a code object that ROCm 5 to 7 all load.
// Throws InputError.
LoadedKernel build_own_kernel(const std::string& ir, const Target& target);

// Inline assembly's constraints for writing registers `first` to `last` of a file, with a comma before each.
std::string clobbers(char file, unsigned first, unsigned last);

}  // namespace lanediff
