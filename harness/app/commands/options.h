#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/bytes.h"

namespace lanediff {

constexpr unsigned kMostEffort = 1000;

// `compare`, `check`, `run` and `scan`, as the user typed them.
struct JudgeOptions {
  std::vector<std::string> builds;
  std::vector<std::string> paths;
  std::vector<std::string> targets;
  std::string device = "emulator";
  unsigned gpu = 0;
  unsigned repeats = 1;
  unsigned device_seconds = 60;
  // 0 means all cores.
  unsigned jobs = 0;
  std::optional<std::string> filter;
  std::optional<std::string> shard;
  std::optional<u64> max_steps;
  std::optional<u64> reference_steps;
  std::optional<std::string> min_coverage;
  unsigned effort = 1;
  std::optional<std::string> hints;
  // 0 means none, and nothing means each.
  std::optional<unsigned> run_line;
  unsigned compile_seconds = 300;
  std::vector<std::string> fail_on;
  std::vector<std::string> ignored_rules;
  std::optional<std::string> json;
  std::optional<std::string> junit;
  std::optional<std::string> markdown;
  std::optional<std::string> html;
  std::optional<std::string> save_folder;
  std::optional<std::string> temps_folder;
  bool uses_expected = true;
  std::optional<std::string> printed_buffer;
  bool only_scans = false;
  // For a scan with no builds: an older build of the one path.
  std::optional<std::string> built_baseline;
};

}  // namespace lanediff
