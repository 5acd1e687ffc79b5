#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/bytes.h"

namespace lanediff {

// `compare`, `check` and `run`, as the user typed them.
struct JudgeOptions {
  std::vector<std::string> builds;
  std::vector<std::string> paths;
  std::vector<std::string> targets;
  std::string device = "emulator";
  // 0 means all cores.
  unsigned jobs = 0;
  std::optional<std::string> filter;
  std::optional<std::string> shard;
  std::optional<u64> max_steps;
  unsigned compile_seconds = 300;
  std::vector<std::string> fail_on;
  std::vector<std::string> ignored_rules;
  std::optional<std::string> json;
  bool uses_expected = true;
  std::optional<std::string> printed_buffer;
};

struct DoctorOptions {
  std::optional<std::string> isa_target;
  bool lists_rules = false;
};

// The command line asked for help, or was wrong, and that has been printed.
struct Exit {
  int code;
};

std::variant<Exit, JudgeOptions, DoctorOptions> parse_command_line(int argc, const char* const* argv);

// These return the exit code, and throw InputError.
int execute(const JudgeOptions& options);
int execute(const DoctorOptions& options);
inline int execute(const Exit& exit) { return exit.code; }

}  // namespace lanediff
