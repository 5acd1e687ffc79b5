#pragma once

#include "toolchain/build.h"
#include "toolchain/compiler.h"

namespace lanediff {

// The ld.lld that suits a compiler, or for none the newest. Throws InputError.
fs::path find_linker(const Compiler* compiler);

// Short of its input and output.
std::vector<std::string> link_command(const Compiler* compiler, bool allows_undefined);

// Makes a code object of a compiler's output, in `scratch`. One that is already linked is returned as it is.
Module link_object(const fs::path& object, const Compiler* compiler, const fs::path& scratch,
                   std::chrono::seconds time_limit, bool allows_undefined = false);

// The user's own file of built code, linked if it is a relocatable AMDGPU object.
Module load_built_code(const fs::path& file, std::chrono::seconds time_limit);

}  // namespace lanediff
