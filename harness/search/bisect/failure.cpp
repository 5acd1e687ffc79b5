#include "bisect/failure.h"

#include "bisect/fault.h"
#include "case/source_kind.h"
#include "judge/captures.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Adds to `others` the results that do not fail.
std::optional<Failure> first_failure(const Case& subject, const std::optional<Target>& target,
                                     JudgeSettings settings, std::vector<Result>& others) {
  std::optional<Failure> failure;
  settings.pool = nullptr;
  settings.take_case = [&](const Case& launched, const Result& result) {
    if (!failure && is_failure(result)) failure = Failure{launched, result};
  };
  for (const Result& result : judge_case(subject, target, settings)) {
    if (!failure && is_failure(result)) failure = Failure{subject, result};
    others.push_back(result);
  }
  if (!failure) return {};
  const Result& result = failure->result;
  if (result.builds.size() == 2 && result.verdict == Verdict::Wrong)
    throw InputError("{}: is no good build: it fails {} too", result.builds.front(), result.name);
  if (!result.target.empty()) failure->subject.target = Target::parse(result.target);
  return failure;
}

[[noreturn]] void explain_lack_of_failure(const std::vector<Result>& results, bool is_built = false) {
  if (results.empty()) throw InputError("no case or kernel is selected");
  for (const Result& result : results) {
    if (result.verdict == Verdict::Error) throw InputError("{}", result.reason.value_or(""));
  }
  const char* advice =
      is_built ? "; its code is already built, so name the file that it was compiled from with --source"
      : results.front().builds.size() == 1 ? "; if it differs from another build, name that with --good"
                                           : "";
  for (const Result& result : results) {
    if (result.verdict == Verdict::Undecided && result.reason_code != Reason::NothingCompiled)
      throw Unsupported("{} does not fail with {}: {}", result.name, result.builds.back(), gist_of(result));
  }
  throw InputError("{} does not fail with {} on {}{}", results.front().name, results.front().builds.back(),
                   results.front().target, advice);
}

}  // namespace

Failure find_failure(const Case& subject, const std::optional<Target>& target,
                     const JudgeSettings& settings) {
  std::vector<Result> others;
  if (std::optional<Failure> failure = first_failure(subject, target, settings, others)) return *failure;
  explain_lack_of_failure(others);
}

std::pair<Task, Failure> find_failure(const std::vector<Task>& tasks, const JudgeSettings& settings,
                                      const std::optional<fs::path>& source) {
  std::vector<Result> others;
  bool is_built = false;
  for (const Task& task : tasks) {
    if (task.run_line && (!task.run_line->unsupported_reason.empty() || !task.run_line->passes.empty())) {
      std::ranges::move(judge_task(task, settings), std::back_inserter(others));
      continue;
    }
    JudgeSettings own = settings;
    own.runs_programs = task.is_named;
    if (task.in_project) {
      own.project_captures = task.captures;
    } else if (task.captures && task.captures->is_claimed(task.file)) {
      continue;
    }
    Case subject = case_of(task);
    if (source) subject.source = *source;
    is_built |= source_kind(subject.source) == SourceKind::CodeObject;
    if (std::optional<Failure> failure = first_failure(subject, task.target, own, others))
      return {task, *failure};
  }
  explain_lack_of_failure(others, is_built);
}

JudgeSettings for_experiments(JudgeSettings settings) {
  settings.selects = {};
  settings.inspect_launch = {};
  settings.take_outputs = {};
  settings.take_case = {};
  settings.save_folder.reset();
  settings.temps_folder.reset();
  settings.traces_waves = false;
  settings.pool = nullptr;
  settings.run.threads = 1;
  return settings;
}

}  // namespace lanediff
