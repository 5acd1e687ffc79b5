#pragma once

#include <cstdio>

#include "cli/options.h"
#include "result/result.h"

// The files that a command's options ask for. These throw InputError.
namespace lanediff {

// Before a long run, and without harm to what the files hold now.
void check_outputs(const JudgeOptions& options);
void write_outputs(const JudgeOptions& options, std::span<const Result> results);

bool wants_colour(std::FILE* stream);

}  // namespace lanediff
