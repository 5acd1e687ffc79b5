#pragma once

#include "judge/judge.h"
#include "toolchain/run_lines.h"

namespace lanediff {

struct Task {
  fs::path file;
  std::optional<Target> target;
  // For a file of a project: how to build it.
  std::optional<Case> in_project;
  // For those files, and for the captures given beside them.
  std::shared_ptr<Captures> captures;
  // False for a file that a folder search found. Nobody asked for its host code to run.
  bool is_named = true;
  // For one of LLVM's tests, and whether it has other lines.
  std::optional<RunLine> run_line;
  bool is_one_of_several = false;
  // For a scan of built code: an older build of the file. It need not exist.
  std::optional<fs::path> baseline;
};

// What find_cases finds, on each target, with a compilation database replaced by its HIP files, and a test of
// LLVM's by its RUN lines or by the one asked for. Captures come last. Throws InputError for a database that
// cannot be used.
std::vector<Task> plan_tasks(const std::vector<fs::path>& paths,
                             const std::vector<std::optional<Target>>& targets,
                             std::optional<unsigned> run_line = {});
// Each source among the paths, to be judged on these captures.
std::vector<Task> plan_tasks(const std::vector<fs::path>& paths, const Target& target,
                             const std::shared_ptr<Captures>& captures);

bool is_capture(const Task& task);
// Throws InputError.
Case case_of(const Task& task);
std::vector<Result> judge_task(const Task& task, JudgeSettings settings);
using TaskJudge = std::function<std::vector<Result>(const Task&, const JudgeSettings&)>;

// A way to end early. Tasks that were not done are reported with no results.
struct Interruption {
  std::function<bool()> is_asked = [] { return false; };
  // Is told their number. It must not return, since they may be running.
  std::function<void(size_t)> end;
};

// Judges the tasks on `jobs` threads. `report` is given each task's results in the tasks' order, and `tick`
// the number that are done, a few times a second; both on the calling thread. What `judge` throws is thrown
// here.
void judge_all(const std::vector<Task>& tasks, JudgeSettings settings, unsigned jobs,
               const std::function<void(std::vector<Result>)>& report,
               const std::function<void(size_t)>& tick, const TaskJudge& judge = judge_task,
               const Interruption& interruption = {});

}  // namespace lanediff
