#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/files.h"

namespace lanediff {

// One build on one device: a [[job]] has one of these for each pair.
struct JobConfig {
  // What the history knows it by, so that the build behind it can change.
  std::string name;
  // One, or the baseline and the build.
  std::vector<std::string> builds;
  // A scan may have no builds, and its baseline is then an older build of its one suite.
  bool only_scans = false;
  std::optional<std::string> built_baseline;
  std::string device;
  std::vector<std::string> targets;
  std::vector<std::string> suites;
  std::optional<std::string> filter;
  std::vector<std::string> ignored_rules;
  std::optional<u64> max_steps;
  std::optional<u64> reference_steps;
  std::optional<std::string> min_coverage;
  std::optional<unsigned> effort;
  std::optional<std::string> hints;
  std::optional<u64> compile_seconds;
  std::optional<u64> device_seconds;
  std::optional<u64> repeats;
  std::optional<u64> gpu;
};

// All but the reason are shell patterns.
struct KnownFailure {
  std::string case_pattern;
  std::string kernel;
  std::string target;
  std::string job;
  // Signatures or kinds. With none, it stands for the faults that it first met.
  std::vector<std::string> findings;
  std::string reason;
  unsigned line = 0;
};

struct SlurmConfig {
  u32 shards = 4;
  u32 cpus = 1;
  // For each shard, if any job has a real device.
  u32 gpus = 1;
  u32 resubmissions = 2;
  // For sbatch.
  std::vector<std::string> flags;
};

// Paths in jobs are as written, and start from the folder of `file`.
struct NightlyConfig {
  // In full.
  fs::path file;
  // Holds the history, the reports and the reduced cases. In full.
  fs::path folder;
  std::chrono::seconds search_budget{600};
  u64 cache_bytes = u64{4096} << 20;
  std::vector<JobConfig> jobs;
  std::vector<KnownFailure> known;
  SlurmConfig slurm;

  // What a result that stands for a whole job has in place of a case.
  std::string case_of_jobs() const { return file.filename(); }
};

// docs/nightly.md describes the file. Throws InputError.
NightlyConfig read_nightly_config(const fs::path& file);

// With each ${NAME} replaced from the environment. Throws InputError for one that is not set.
std::string with_environment(std::string_view word);

}  // namespace lanediff
