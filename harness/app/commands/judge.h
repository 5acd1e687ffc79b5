#pragma once

#include "commands/options.h"
#include "judge/batch.h"
#include "result/report.h"

namespace lanediff {

struct JudgeListener {
  // Hears of each result in order, with the commands that take it further.
  std::function<void(const Result&)> on_result = [](const Result&) {};
  // Is told several times a second how many tasks are done, and how many there are. It may throw.
  std::function<void(size_t, size_t)> on_progress;
  // If set, a StopSignal ends the run. It is given what there is, with an error for the rest, and must not
  // return.
  std::function<void(const Report&)> on_stop;
};

// What `compare`, `check`, `run` and `scan` judge. `settings` are the options' own, perhaps with more hooks.
// These throw InputError.
Report judge_paths(const JudgeOptions& options, JudgeSettings settings, const JudgeListener& listener);
// The same for tasks that are planned already.
Report judge_tasks(const JudgeOptions& options, const std::vector<Task>& tasks, JudgeSettings settings,
                   const JudgeListener& listener);
// The same with the reports. Returns the exit code.
int run_judge(const JudgeOptions& options);

}  // namespace lanediff
