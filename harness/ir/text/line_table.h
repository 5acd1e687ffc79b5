#pragma once

#include "support/files.h"

namespace lanediff::ir {

// The IR with debug info that gives each instruction its own line in `file`. The IR must have none yet.
std::string with_line_table(std::string_view ir, const fs::path& file);

}  // namespace lanediff::ir
