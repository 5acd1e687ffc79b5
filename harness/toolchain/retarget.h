#pragma once

#include "case/text.h"

namespace lanediff {

// A function's "target-cpu" and "target-features" beat llc's flags in silence, so this rewrites them. It also
// replaces another system's triple. Line numbers stay as they are.
std::string retargeted(std::string_view ir, const std::string& processor, const text::Words& features);

}  // namespace lanediff
