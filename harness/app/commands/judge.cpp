#include "commands/judge.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "commands/output.h"
#include "commands/plan.h"
#include "commands/progress.h"
#include "commands/reproduce.h"
#include "judge/decide.h"
#include "reports/json.h"
#include "reports/scan_terminal.h"
#include "reports/terminal.h"
#include "support/error.h"
#include "support/stop_signal.h"

namespace lanediff {
namespace {

size_t buffer_named(const Launch& launch, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(launch.buffers.size());
  for (const Buffer& buffer : launch.buffers) names.push_back(buffer.name);
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError("--print {}: the case has no such buffer; it has: {}", name, fmt::join(names, ", "));
  return found - names.begin();
}

void print_buffer_of_run(JudgeSettings& settings, const std::string& name) {
  settings.inspect_launch = [&name](const Launch& launch) { buffer_named(launch, name); };
  settings.take_outputs = [&name](const Launch& launch, const std::vector<Bytes>& outputs) {
    const size_t index = buffer_named(launch, name);
    const ScalarType type = launch.buffers[index].type;
    for (size_t at = 0; at < outputs[index].size(); at += size_of(type))
      fmt::print("{}\n", decimal_text(type, &outputs[index][at]));
  };
}

}  // namespace

Report judge_tasks(const JudgeOptions& options, const std::vector<Task>& tasks, JudgeSettings settings,
                   const JudgeListener& listener) {
  if (settings.take_outputs && tasks.size() != 1) {
    throw InputError("{} needs one case on one target, and this names {}",
                     options.printed_buffer ? "--print" : "run", tasks.size());
  }
  Report report{.shard = shard_of(options), .started = utc_now()};
  if (report.shard) report.shard->plan = plan_of(options);
  size_t next = 0;
  size_t traced = 0;
  const std::shared_ptr<const Build> last_build = settings.builds.empty() ? nullptr : settings.builds.back();
  const auto take = [&](std::vector<Result> of_task) {
    for (Result& result : of_task) {
      if (result.wave_trace && ++traced > kMostWaveTraces) result.wave_trace.reset();
      result.command = reproducing_command(options, tasks[next], result);
      if (last_build) result.next = bisect_command(options, tasks[next], result, *last_build);
      listener.on_result(report.results.emplace_back(std::move(result)));
      if (std::optional<Shard>& shard = report.shard)
        shard->places.push_back(next * shard->count + shard->index - 1);
    }
    ++next;
  };
  const auto end = [&](size_t left) {
    const Doubt doubt{Reason::Stopped,
                      fmt::format("the run was stopped, so it is incomplete: {} of its {} files or cases "
                                  "were not judged",
                                  left, tasks.size())};
    listener.on_result(report.results.emplace_back(
        unjudged({.case_file = options.paths.front(),
                  .name = "incomplete run",
                  .builds = options.builds.empty() ? std::vector{options.paths.front()} : options.builds},
                 doubt)));
    if (std::optional<Shard>& shard = report.shard)
      shard->places.push_back(next * shard->count + shard->index - 1);
    listener.on_stop(report);
  };
  std::optional<StopSignal> stop;
  if (listener.on_stop) stop.emplace();
  judge_all(tasks, std::move(settings), jobs_of(options), take,
            [&](size_t done) { listener.on_progress(done, tasks.size()); }, judge_task,
            {StopSignal::has_come, end});
  return report;
}

Report judge_paths(const JudgeOptions& options, JudgeSettings settings, const JudgeListener& listener) {
  Report report = judge_tasks(options, tasks_of(options), std::move(settings), listener);
  if (report.results.empty() && !options.shard)
    throw options.filter ? InputError("no case or kernel matches the filter {}", *options.filter)
                         : InputError("{}: no file has a kernel", fmt::join(options.paths, ", "));
  return report;
}

int run_judge(const JudgeOptions& options) {
  StopSignal::install();
  discard_old_shard(options);
  check_outputs(options);
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(options);
  JudgeSettings settings = settings_of(options);
  if (options.printed_buffer) print_buffer_of_run(settings, *options.printed_buffer);

  std::FILE* const stream = text_stream(options);
  Progress progress;
  const auto print = [&](const Result& result) {
    if (options.only_scans) return;
    progress.hide();
    fmt::print(stream, "{}", terminal_report(result, wants_colour(stream)));
    std::fflush(stream);
  };
  const auto finish = [&](const Report& report) {
    progress.hide();
    if (options.only_scans) {
      fmt::print(stream, "{}", terminal_scan_report(report.results, wants_colour(stream)));
    } else if (report.results.size() != 1) {
      fmt::print(stream, "{}", terminal_summary(report.results));
    }
    write_outputs(options, report);
  };
  const auto stop = [&](const Report& report) {
    try {
      finish(report);
    } catch (const std::exception& error) {
      fmt::print(stderr, "lanediff: {}\n", printable(error.what()));
    }
    StopSignal::obey();
  };
  const Report report =
      judge_paths(options, std::move(settings),
                  {print, [&](size_t done, size_t total) { progress.show(done, total); }, stop});
  finish(report);
  return exit_code(report.results, failing_verdicts);
}

}  // namespace lanediff
