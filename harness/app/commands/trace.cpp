#include "commands/trace.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include "commands/output.h"
#include "commands/plan.h"
#include "explain/location.h"
#include "explain/trace_wave.h"
#include "judge/borrowed_lines.h"
#include "judge/reference.h"
#include "judge/source_bounds.h"
#include "judge/wave_traces.h"
#include "reports/wave_trace.h"
#include "result/report.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace lanediff {
namespace {

// A kernel's result, and the launch that decided it.
struct Judged {
  Case subject;
  Result result;
};

// A fault comes first, and then a finding that nothing blames.
int interest_of(const Result& result) {
  return is_fault(result.verdict) ? 2 : finding_to_trace(result) != nullptr ? 1 : 0;
}

// The first of the most interest. With none of any, there must be only one.
Judged choose_launch(const std::vector<Task>& tasks, JudgeSettings settings) {
  std::optional<Judged> chosen;
  size_t count = 0;
  const auto has_failed = [&] { return chosen && is_fault(chosen->result.verdict); };
  const auto is_better = [&](const Result& result) {
    return !chosen || interest_of(result) > interest_of(chosen->result);
  };
  settings.take_case = [&](const Case& subject, const Result& result) {
    if (is_better(result)) chosen = {subject, result};
  };
  for (const Task& task : tasks) {
    for (const Result& result : judge_task(task, settings)) {
      ++count;
      if (result.verdict == Verdict::Error && !has_failed())
        throw InputError("{}", result.reason.value_or(""));
      if (is_better(result)) chosen = {case_of(task), result};
    }
    if (has_failed()) break;
  }
  if (!chosen) throw InputError("no case or kernel is selected");
  if (count > 1 && interest_of(chosen->result) == 0)
    throw InputError(
        "none of the {} kernels fails, so pick the one to trace with a PATH, --filter or --target", count);
  return std::move(*chosen);
}

u64 workgroup_named(const std::vector<u64>& id, const Dim3& grid) {
  bool exists = id.size() == 1 ? id[0] < volume(grid) : id.size() <= grid.size();
  u64 linear = 0;
  for (size_t axis = id.size(); exists && axis-- > 0;) {
    exists = id.size() == 1 || id[axis] < grid[axis];
    linear = linear * grid[axis] + id[axis];
  }
  if (!exists) {
    throw InputError("--workgroup {}: there is no such workgroup: the grid is {}, counted from 0",
                     fmt::join(id, ","), fmt::join(grid, " x "));
  }
  return linear;
}

WavePlace choose_place(const TraceOptions& options, const Dispatch& dispatch, WavePlace place) {
  if (!options.workgroup.empty()) place.workgroup = workgroup_named(options.workgroup, dispatch.launch.grid);
  const u64 work_items = volume(dispatch.launch.block);
  if (options.wave >= dispatch.waves_per_workgroup) {
    throw InputError("--wave {}: there is no such wave: a workgroup of {} work-items has {}, counted from 0",
                     *options.wave, work_items, dispatch.waves_per_workgroup);
  }
  place.wave = options.wave.value_or(place.wave);
  const u64 lanes = std::min<u64>(dispatch.wave_size, work_items - u64{place.wave} * dispatch.wave_size);
  if (options.lane >= lanes)
    throw InputError("--lane {}: there is no such lane: wave {} has {}, counted from 0", *options.lane,
                     place.wave, lanes);
  place.lane = options.lane.value_or(options.wave && place.lane >= lanes ? 0 : place.lane);
  return place;
}

TraceRequest request_of(const TraceOptions& options, const Dispatch& dispatch, const RunOptions& run,
                        const WavePlace& place) {
  TraceRequest request{place};
  const bool counts_back = options.from < 0 || (options.to && *options.to < 0);
  const auto steps =
      static_cast<i64>(counts_back ? trace_wave(dispatch, run, {place, request.to}, {}).steps : 0);
  const auto step_of = [&](i64 number) -> u64 {
    return number > 0 ? number : std::max<i64>(steps + 1 + number, 1);
  };
  request.from = step_of(options.from);
  if (options.to) request.to = step_of(*options.to);
  if (request.from > request.to)
    throw InputError("--from {} lies after --to {}", options.from, options.to.value_or(0));
  return request;
}

std::string ending_of(const TraceEnd& end, const Dispatch& dispatch, const WavePlace& place) {
  if (end.has_wave_ended) return fmt::format("The wave ends after {} steps.", end.steps);
  if (!end.stop) return fmt::format("The wave goes on after step {}.", end.steps);
  const Site& site = end.stop->site;
  if (site.workgroup == place.workgroup && site.wave == place.wave)
    return fmt::format("The run stops here: {}.", end.stop->message);
  return fmt::format("The run stops in {}: {}.", describe_wave(dispatch, site.workgroup, site.wave),
                     end.stop->message);
}

// Opened only once there is a step, so that a mistake in the command costs no earlier trace.
std::shared_ptr<std::FILE> open_output(const std::optional<std::string>& file) {
  if (!file || file == "-") return {stdout, [](std::FILE*) {}};
  const std::optional<int> descriptor = descriptor_named(*file);
  std::FILE* stream = descriptor ? fdopen(dup(*descriptor), "w") : std::fopen(file->c_str(), "w");
  if (stream == nullptr)
    throw InputError("--json {}: cannot write it: {}", *file, std::generic_category().message(errno));
  return {stream, std::fclose};
}

void trace(const TraceOptions& options, const CompiledCase& compiled_case, const Result& result) {
  const Case& subject = compiled_case.subject();
  const LoadedKernel kernel = find_kernel(compiled_case.compiled().back().code, subject.kernel);
  const Finding* finding = finding_to_trace(result);
  const RunConditions* conditions = finding != nullptr ? finding->conditions.get() : nullptr;
  // With no finding, the IR decides nothing but the size of a dynamic stack.
  const auto own_bounds = [&] {
    return source_bounds(compiled_case, subject.kernel, *subject.launch,
                         kernel.kernel->has_dynamic_stack
                             ? ask_reference(compiled_case, subject.kernel, *subject.launch, 1)
                             : std::nullopt);
  };
  const Program program(kernel.code);
  const Dispatch dispatch(program, *kernel.kernel, *subject.launch,
                          conditions != nullptr ? conditions->source : own_bounds());
  const RunOptions run =
      conditions != nullptr ? conditions->options : RunOptions{.limits = compiled_case.settings().run.limits};
  const WavePlace place = choose_place(options, dispatch, finding != nullptr ? *finding->wave : WavePlace{});
  const TraceRequest request = request_of(options, dispatch, run, place);

  const TraceHeading heading{
      result,
      finding,
      place,
      fmt::format("lane {} of {}", place.lane, describe_wave(dispatch, place.workgroup, place.wave)),
      dispatch.wave_size,
      conditions != nullptr ? conditions->description() : ""};
  BorrowedLines lines(compiled_case, kernel);
  std::shared_ptr<std::FILE> stream;
  std::optional<TraceWriter> writer;
  const TraceEnd end = trace_wave(dispatch, run, request, [&](WaveStep step, const Instruction& instruction) {
    if (!writer)
      writer.emplace(heading, (stream = open_output(options.judge.json)).get(),
                     options.judge.json.has_value());
    if (!step.location.source) step.location.source = lines.at(instruction.address - program.base());
    writer->add(step);
  });
  const std::string ending = ending_of(end, dispatch, place);
  if (writer) return writer->finish(ending);
  if (end.steps == 0)
    throw InputError("{} never starts. {}", describe_wave(dispatch, place.workgroup, place.wave), ending);
  throw InputError("--from {}: there is no such step: the wave runs only {}", options.from, end.steps);
}

}  // namespace

int run_trace(const TraceOptions& options) {
  if (options.from == 0 || options.to == 0)
    throw InputError("{} 0: steps count from 1, or back from the last, which is -1",
                     options.from == 0 ? "--from" : "--to");
  JudgeOptions judge = options.judge;
  if (options.good) judge.builds.insert(judge.builds.begin(), *options.good);
  check_outputs(judge);
  JudgeSettings settings = settings_of(judge);
  settings.run.threads = jobs_of(judge);
  auto [subject, result] = choose_launch(tasks_of(judge), settings);

  const auto crash = std::ranges::find_if(result.findings, [](const Finding& one) {
    return one.kind == FindingKind::CompilerCrash && one.side != Side::Before;
  });
  if (crash != result.findings.end())
    throw InputError("{}: there is no code to trace: {}", result.name, crash->message);
  if (!subject.launch || result.target.empty())
    throw InputError("{}: there is no launch to trace: {}", result.name,
                     result.reason.value_or("none was found"));
  settings.temps_folder.reset();
  Result heading = result;
  trace(options, CompiledCase(std::move(subject), Target::parse(result.target), settings, heading), result);
  return 0;
}

}  // namespace lanediff
