#pragma once

#include "commands/options.h"

namespace lanediff {

// `trace`, as the user typed it.
struct TraceOptions {
  JudgeOptions judge{.builds = {""}};
  std::optional<std::string> good;
  // One number, or one for each axis.
  std::vector<u64> workgroup;
  std::optional<u64> wave;
  std::optional<u64> lane;
  // Steps count from 1, or back from the wave's last, which is -1.
  i64 from = 1;
  std::optional<i64> to;
};

// Returns the exit code. Throws InputError.
int run_trace(const TraceOptions& options);

}  // namespace lanediff
