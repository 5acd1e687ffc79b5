#pragma once

#include "toolchain/build.h"
#include "toolchain/compiler.h"

namespace lanediff {

// Gives bitcode as text, in Module::ir: in the syntax that `reader` knows, or for none the newest.
// A child process does it, since LLVM's reader can crash on a damaged file. Throws InputError.
Module disassemble_bitcode(const fs::path& file, const Compiler* reader);

// The text of a .ll, .mir or .bc file, for looking things up. Empty for bitcode that cannot be read.
std::string read_ir_text(const fs::path& file);

}  // namespace lanediff
