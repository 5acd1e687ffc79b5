#include "judge/program.h"

#include <fmt/core.h>

#include "checks/checkers.h"
#include "code_object/source_name.h"
#include "judge/bare_kernels.h"
#include "judge/coverage.h"
#include "judge/saved_launch.h"
#include "judge/tally.h"
#include "support/error.h"
#include "toolchain/host_program.h"
#include "toolchain/installed.h"

namespace lanediff {
namespace {

constexpr std::chrono::minutes kTimeLimit{30};
constexpr size_t kOutputLinesShown = 6;

fs::path build_host_side(const Trial& trial) {
  std::optional<Module> host;
  for (const auto& build : trial.settings().builds) {
    if (!host) host = build->host_program(trial.request());
  }
  for (const fs::path& clang : find_all_installed("clang")) {
    if (!host) host = Build::resolve(clang)->host_program(trial.request());
  }
  if (!host) throw Unsupported("no clang is installed to build its `main`");
  if (host->failure) throw Unsupported("its `main` cannot be built:\n{}", host->failure->message);
  return host->code;
}

std::string ending_of(const HostedRun& run) {
  const std::vector<std::string_view> lines = text::lines(run.process.output);
  std::string ending = describe_end(run.process) + (lines.empty() ? "" : ", after printing:");
  for (size_t i = lines.size() - std::min(lines.size(), kOutputLinesShown); i < lines.size(); ++i)
    ending += fmt::format("\n{:.200}", lines[i]);
  return ending;
}

// Whether it failed by itself, and not for something that lanediff could not do.
bool is_own_failure(const HostedRun& run) {
  const auto is_judged = [](const Result& result) {
    return result.verdict == Verdict::Pass || !result.findings.empty();
  };
  return !run.process.timed_out && std::ranges::all_of(run.results, is_judged);
}

class ProgramJudge {
 public:
  explicit ProgramJudge(const Trial& trial) : trial_(trial), program_(trial) {}

  std::vector<Result> run() && {
    runs_.push_back(program_.run(0, true));
    // Only a program that BEFORE cut short has more launches to show.
    if (trial_.compiled().size() == 2) runs_.push_back(program_.run(1, !runs_[0].process.succeeded()));
    for (size_t i = 0; i < program_.count(); ++i) judge(program_.launch(i));
    for (const Tally& tally : tallies_) results_.push_back(tally.result());
    weigh_endings();
    for (size_t i = 0; i < tallies_.size(); ++i) {
      settle_coverage(results_[i], trial_, kernels_[i]);
      offer_case(trial_, kernels_[i], tallies_[i].deciding_launch(), tallies_.size() == 1, results_[i]);
    }
    // Such as a kernel that only warms the GPU up.
    if (!std::ranges::all_of(results_, has_stored_nothing)) std::erase_if(results_, has_stored_nothing);
    add_obstacles();
    return std::move(results_);
  }

 private:
  void judge(ProgramLaunch launch) {
    Result result = trial_.heading();
    result.kernel = source_name(launch.kernel);
    if (!is_selected(trial_.settings(), result, result.kernel)) return;
    try {
      if (trial_.settings().inspect_launch) trial_.settings().inspect_launch(launch.launch);
      result = judge_launch(trial_, launch.kernel, launch.launch, trial_.settings().run.threads);
    } catch (const std::exception&) {
      result = result_of_exception(result);
    }
    // The program does make this launch, so no other can stand in for it.
    result.is_beyond_device = !has_stored_nothing(result);
    result.launch_details.push_back({"launch", "the program's: " + describe_launch(launch.launch)});
    const size_t place = std::ranges::find(kernels_, launch.kernel) - kernels_.begin();
    if (place == kernels_.size()) {
      kernels_.push_back(launch.kernel);
      tallies_.emplace_back();
    }
    tallies_[place].add(std::move(result), std::move(launch.launch));
  }

  // A program that checks its own results says which build is right, where nothing else does.
  void weigh_endings() {
    const auto fails = [](const HostedRun& run) { return !run.process.succeeded(); };
    const auto failed = std::ranges::find_if(runs_, fails);
    if (failed == runs_.end()) return;
    const bool is_decisive = !std::ranges::all_of(runs_, fails) && is_own_failure(*failed);
    const bool blames_after = failed != runs_.begin();
    bool is_explained = false;
    for (Result& result : results_) {
      if (is_decisive && result.verdict == Verdict::Differs) {
        result.verdict = blames_after ? Verdict::Regressed : Verdict::Fixed;
        result.reason = fmt::format("with {} alone, the program {}", blames_after ? "AFTER" : "BEFORE",
                                    ending_of(*failed));
      }
      is_explained |=
          !result.findings.empty() && (result.verdict != Verdict::Fixed || (is_decisive && !blames_after));
    }
    if (is_explained) return;
    add_undecided(fmt::format("{}the program {}",
                              !is_decisive   ? ""
                              : blames_after ? "with AFTER alone, "
                                             : "with BEFORE alone, ",
                              ending_of(*failed)));
  }

  void add_obstacles() {
    for (const Result& result : runs_.front().results) {
      const auto is_its = [&](const std::string& kernel) { return source_name(kernel) == result.kernel; };
      // Such as a library's kernel, or a call that the runtime lacks.
      if (result.verdict == Verdict::Pass || std::ranges::any_of(kernels_, is_its)) continue;
      const std::string cause =
          result.findings.empty() ? result.reason.value_or("") : result.findings.front().message;
      add_undecided(result.kernel.empty() ? cause : fmt::format("in `{}`: {}", result.name, cause));
    }
    if (program_.count() == 0 && results_.empty()) add_undecided("the program launches none of its kernels");
  }

  void add_undecided(std::string reason) {
    if (!is_selected(trial_.settings(), trial_.heading(), "")) return;
    results_.push_back(trial_.heading());
    results_.back().reason = std::move(reason);
  }

  const Trial& trial_;
  CapturedProgram program_;
  std::vector<HostedRun> runs_;
  // One of each for a kernel.
  std::vector<std::string> kernels_;
  std::vector<Tally> tallies_;
  std::vector<Result> results_;
};

}  // namespace

CapturedProgram::CapturedProgram(const Trial& trial) : trial_(trial), program_(build_host_side(trial)) {}

HostedRun CapturedProgram::run(size_t build, bool captures) {
  const RunSettings& run = trial_.settings().run;
  HostedSettings settings{.target = trial_.request().target,
                          .workgroup_steps = run.limits.workgroup,
                          .launch_steps = run.limits.launch,
                          .own_code = fs::absolute(trial_.compiled()[build].module.code)};
  // The checkers have their turn when the launches are judged.
  for (const Rule* rule : all_rules()) settings.ignored_rules.emplace(rule->name);
  if (captures) settings.capture = {.folder = folder_.path(), .keeps_idle_launches = true};
  HostedRun outcome = run_hosted({.words = {program_}, .time_limit = kTimeLimit}, HostedLibrary::StandIn,
                                 settings, run_process);
  cases_ = find_cases({folder_.path()});
  std::erase_if(cases_, std::not_fn(is_toml_file));
  return outcome;
}

ProgramLaunch CapturedProgram::launch(size_t index) const {
  Case captured = load_case(cases_[index]);
  // The source says how floats may round.
  for (Buffer& buffer : captured.launch->buffers) buffer.tolerance.reset();
  const auto has_the_symbol = [&](const Compiled& one) {
    return std::ranges::any_of(one.code, [&](const auto& code) {
      return std::ranges::find(code->kernels(), *captured.kernel, &Kernel::symbol) != code->kernels().end();
    });
  };
  // Releases of clang differ in how they mangle some templates.
  return {std::ranges::all_of(trial_.compiled(), has_the_symbol) ? *captured.kernel
                                                                 : source_name(*captured.kernel),
          std::move(*captured.launch)};
}

bool is_program(const Trial& trial) {
  const auto has_kernels = [](const Compiled& one) {
    return !one.code.empty() && !one.code.front()->kernels().empty();
  };
  // A project's program is made of more files than the one with its `main`.
  return !trial.subject().launch && !trial.settings().project_captures &&
         std::ranges::all_of(trial.compiled(), has_kernels) && has_main(trial.subject().source);
}

std::vector<Result> judge_program(const Trial& trial) {
  try {
    return ProgramJudge(trial).run();
  } catch (const Unsupported&) {
    const Result obstacle = result_of_exception(trial.heading());
    std::vector<Result> results = judge_bare_kernels(trial);
    results.push_back(obstacle);
    return results;
  }
}

}  // namespace lanediff
