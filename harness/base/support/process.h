#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace lanediff {

struct Command {
  // The program, then its arguments. No shell reads them.
  std::vector<std::string> words;
  // NAME=value settings on top of this process's environment.
  std::vector<std::string> environment;
  std::chrono::milliseconds time_limit = std::chrono::minutes(5);
};

struct ProcessResult {
  int exit_code = 0;
  // The signal that ended it, or 0.
  int signal = 0;
  bool timed_out = false;
  // lanediff was asked to end, and passed that on.
  bool was_stopped = false;
  // Standard output and standard error together.
  std::string output;

  bool succeeded() const { return exit_code == 0 && signal == 0 && !timed_out; }
};

// Runs a program with no input. At the time limit, or if lanediff is interrupted, it is killed along with all
// that it started. Throws InputError if it cannot be started.
ProcessResult run_process(const Command& command);

// Runs a program as a shell would: with lanediff's own input, output and terminal, and no time limit. A
// signal that asks lanediff to end goes to the program, and what that leaves running is then ended. No other
// child may run meanwhile. Throws InputError if it cannot be started.
ProcessResult run_attached(const Command& command);

}  // namespace lanediff
