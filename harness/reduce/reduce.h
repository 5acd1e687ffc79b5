#pragma once

#include "judge/judge.h"

namespace lanediff {

struct CaseSize {
  // Of IR, without blank lines and comments.
  size_t lines = 0;
  u64 work_items = 0;
  u64 buffer_bytes = 0;
};

struct Reduction {
  // In the folder: case.toml, kernel.ll and report.md.
  fs::path case_file;
  // Of that case, as it was written.
  Result result;
  CaseSize before;
  CaseSize after;
  // How many candidates were judged.
  size_t tests = 0;
  // Why the kernel was written whole: without the reference, no step is known to be well defined.
  std::optional<std::string> obstacle;
  bool ran_out_of_time = false;
};

struct ReduceOptions {
  fs::path folder;
  // When it is spent, the smallest case so far is written.
  std::chrono::seconds budget{240};
  // Hears of each smaller case.
  std::function<void(const CaseSize&)> on_progress;
};

// Shrinks a case that fails with the last build of `settings`. If there are two builds, the first is one that
// is right, and must stay so. For a bare kernel file it takes the first launch that fails.
//
// Throws InputError if the case passes, has no IR or the folder cannot be used, and Unsupported if it is
// undecided.
Reduction reduce(const Case& subject, const std::optional<Target>& target, const JudgeSettings& settings,
                 const ReduceOptions& options);

}  // namespace lanediff
