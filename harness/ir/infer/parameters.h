#pragma once

#include "infer/profile.h"

namespace llvm {
class Function;
class Type;
}  // namespace llvm

namespace lanediff {

// The element type that stands for an IR scalar, or for the scalars of a vector.
ScalarType scalar_type_of(const llvm::Type& type);

// Adds the kernel's parameters, their inputs, and its limits on the workgroup. `named` is the same kernel in
// IR that may have better names. Throws Unsupported.
void read_parameters(const llvm::Function& kernel, const llvm::Function& named, Profile& profile);

// The same for the kernel that wraps a shader.
void read_parameters(const Shader& shader, Profile& profile);

}  // namespace lanediff
