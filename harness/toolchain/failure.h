#pragma once

#include "support/process.h"
#include "toolchain/build.h"

namespace lanediff {

// Runs one of LLVM's tools, with its temporary files in `scratch`.
ProcessResult run_tool(const std::vector<std::string>& words, const fs::path& scratch,
                       std::chrono::seconds time_limit);

// Why a run of `words` failed, if that says nothing about the tool or its input.
std::optional<std::string> machine_fault_of_tool(const std::vector<std::string>& words,
                                                 const ProcessResult& result);

// What went wrong in a run of `words`, if anything: an exit code of 0 does not settle it.
std::optional<CompileFailure> failure_of(const std::vector<std::string>& words, const ProcessResult& result);

// A flag such as -help makes a tool succeed and write nothing.
std::optional<CompileFailure> missing_output(const std::vector<std::string>& words, const fs::path& output);

// The start of a tool's output, without stack frames and repeated lines.
std::string shortened(std::string_view output, size_t most_lines = 12);

}  // namespace lanediff
