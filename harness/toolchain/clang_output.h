#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace lanediff {

// Makes clang write to `file` a Makefile rule for all that it reads.
std::vector<std::string> dependency_flags(const fs::path& file);
// The files that a Makefile rule from -MD depends on.
std::vector<fs::path> parse_dependencies(std::string_view rule);

// Makes the backend print the module that it is given. So one run of clang yields the IR and the code, and
// the code is exactly what a user's own compile gives.
constexpr std::string_view kPrintBackendInput = "-print-before=pre-isel-intrinsic-lowering";

// Cuts that module out of clang's output, and leaves the messages.
std::optional<std::string> take_printed_module(std::string& output);

}  // namespace lanediff
