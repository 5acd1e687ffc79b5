#pragma once

#include "judge/judge.h"

namespace lanediff {

struct Task {
  fs::path file;
  std::optional<Target> target;
};

// Judges the tasks on `jobs` threads. `report` is given each task's results in the tasks' order, and `tick`
// the number that are done, a few times a second; both on the calling thread.
void judge_all(const std::vector<Task>& tasks, JudgeSettings settings, unsigned jobs,
               const std::function<void(std::vector<Result>)>& report,
               const std::function<void(size_t)>& tick);

}  // namespace lanediff
