#pragma once

#include <set>
#include <span>

#include "case/case.h"

namespace lanediff {

// A random kernel with no undefined behaviour and one right result. It is text IR with typed pointers, which
// every release since LLVM 9 reads.
struct GeneratedKernel {
  std::string name;
  std::string definition;
  std::set<std::string> declarations;
  Launch launch;
};

// The same seed and index always give the same kernel.
GeneratedKernel generate_kernel(u64 seed, u64 index);

std::string module_of(std::span<const GeneratedKernel> kernels);

// Writes kernel.ll and its case into `folder`, and returns the case file. Throws InputError.
fs::path write_generated(const GeneratedKernel& kernel, const std::optional<Target>& target,
                         const fs::path& folder);

}  // namespace lanediff
