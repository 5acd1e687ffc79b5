#pragma once

#include "case/target.h"
#include "toolchain/text.h"

// Works on IR as text, because the IR of an older or newer release must stay in that release's syntax.
namespace lanediff {

// Without its comments, and with the content of its strings blanked.
std::string without_comments_and_strings(std::string_view ir);

// A function's "target-cpu" and "target-features" beat llc's flags in silence, so this rewrites them. It also
// replaces another system's triple. Line numbers stay as they are.
std::string retargeted(std::string_view ir, const std::string& processor, const text::Words& features);

// Empty if the IR states none.
std::string_view stated_triple(std::string_view ir);
bool uses_opaque_pointers(std::string_view ir);
std::optional<int> stated_code_object_version(std::string_view ir);

}  // namespace lanediff
