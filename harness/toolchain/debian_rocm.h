#pragma once

#include "toolchain/rocm.h"

// Debian 12 has ROCm 5.2, which is older than its newer clangs and than gfx942. These flags bridge the gap,
// with files that they generate in the cache.
namespace lanediff {

text::Words debian_header_flags(const Job& job, const Rocm& rocm);
text::Words debian_library_flags(const Job& job, const fs::path& libraries);

}  // namespace lanediff
