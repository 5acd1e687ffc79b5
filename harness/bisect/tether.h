#pragma once

#include "support/files.h"
#include "support/process.h"

namespace lanediff {

// Runs a command in `folder`, so that it ends, with all that it started, even if lanediff is killed outright.
// Variables that would lead git to another repository are not passed on.
ProcessResult run_tethered(Command command, const fs::path& folder);

// A line of shell. It has no time limit.
Command shell_command(const std::string& line);

// Makes a named pipe, and opens both its ends. Throws InputError.
int open_new_pipe(const fs::path& name);

}  // namespace lanediff
