#pragma once

#include "judge/batch.h"

namespace lanediff {

// One for each RUN line of a test, or for the line that is `wanted`. Any other task is given back as it is.
// Throws InputError if the user's own file has no such line.
std::vector<Task> tasks_of_run_lines(const Task& task, std::optional<unsigned> wanted);

// These two are for a task that has a line.
Case case_of_run_line(const Task& task);
std::vector<Result> judge_run_line(const Task& task, JudgeSettings settings);

}  // namespace lanediff
