#pragma once

#include "bisect/failure.h"
#include "cli/commands.h"

// What `bisect` and `reduce` share.
namespace lanediff {

constexpr int kUndecidedExitCode = 3;

// Of a command that starts from one failure of one build.
struct FailureOptions {
  JudgeOptions judge;
  std::string build;
  std::optional<std::string> good;
  std::optional<std::string> source;
  double minutes = 0;

  std::chrono::seconds budget() const;
};

struct ChosenFailure {
  Task task;
  Failure failure;
  JudgeSettings settings;
};

// The common flags, but for those that are about a report of many results.
void add_search_options(CLI::App& command, JudgeOptions& options, const std::string& footer);
// Also BUILD and PATH. `options.minutes` holds the default.
void add_failure_options(CLI::App& command, FailureOptions& options, const std::string& footer);

// Throws InputError and Unsupported.
ChosenFailure choose_failure(FailureOptions& options);
// Prints the text, and writes the JSON if it was asked for.
void write_search_report(const JudgeOptions& options, const std::string& text, const std::string& json);
// Gives the command's exit code, which for an Unsupported is that of `undecided`.
int run_search(const std::function<int()>& command);

}  // namespace lanediff
