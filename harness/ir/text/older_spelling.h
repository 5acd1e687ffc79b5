#pragma once

#include <string>

namespace lanediff::ir {

// IR with what LLVM 23 spells in a new way as older releases spell it, line for line: floats, denormal modes
// and a few hints. Older IR comes back unchanged.
std::string in_older_spelling(std::string_view ir);

}  // namespace lanediff::ir
