#pragma once

// Flags that fit a ROCm's headers and device libraries to a clang that is newer than they are.

#include "toolchain/rocm.h"

namespace lanediff {

text::Words older_header_flags(const Job& job, const Rocm& rocm);
text::Words older_library_flags(const Job& job, const fs::path& libraries);

}  // namespace lanediff
