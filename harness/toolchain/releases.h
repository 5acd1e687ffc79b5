#pragma once

#include <optional>

#include "toolchain/compiler.h"

// The llc behind llvm@N.
namespace lanediff {

constexpr int kFirstCondaRelease = 8;
constexpr int kLastCondaRelease = 22;

// micromamba, mamba or conda.
std::optional<fs::path> find_conda_client();
// Only if its install ran to the end.
std::optional<fs::path> find_cached_llc(int release);

// The system's, else the cache's, which is installed first if need be. Throws InputError.
fs::path obtain_llc(int release);

}  // namespace lanediff
