#pragma once

#include "judge/compiled_case.h"

namespace lanediff {

// Gives a kernel's deciding launch, as a case, to those whom the settings name: a folder, and a caller.
// Throws InputError.
void offer_case(const CompiledCase& compiled_case, const std::string& kernel, const Launch& launch,
                bool is_only, Result& result, const ShaderCase& shader = {});

// Such as "grid [2], block [16, 16]".
std::string describe_launch(const Launch& launch);

}  // namespace lanediff
