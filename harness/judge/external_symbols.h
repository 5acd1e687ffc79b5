#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

// Throws Unsupported if the kernel is relocatable code that uses a function or a variable of another file.
void require_own_definitions(const CompiledCase& compiled_case, const std::string& symbol);

}  // namespace lanediff
