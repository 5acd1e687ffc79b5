#include "judge/program.h"

#include <fmt/core.h>

#include <list>

#include "checks/checkers.h"
#include "code_object/source_name.h"
#include "judge/bare_kernels.h"
#include "judge/launch_results.h"
#include "judge/saved_launch.h"
#include "support/broken_machine.h"
#include "support/error.h"
#include "toolchain/host_program.h"
#include "toolchain/installed.h"

namespace lanediff {
namespace {

constexpr std::chrono::minutes kTimeLimit{30};
constexpr size_t kOutputLinesShown = 6;

fs::path build_host_side(const CompiledCase& compiled_case) {
  std::optional<Module> host;
  for (const auto& build : compiled_case.settings().builds) {
    if (!host) host = build->host_program(compiled_case.request());
  }
  for (const fs::path& clang : find_all_installed("clang")) {
    if (!host) host = Build::resolve(clang)->host_program(compiled_case.request());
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
  return !run.process.timed_out && !machine_fault(run.process) && std::ranges::all_of(run.results, is_judged);
}

class ProgramJudge {
 public:
  explicit ProgramJudge(const CompiledCase& compiled_case)
      : compiled_case_(compiled_case), program_(compiled_case) {}

  std::vector<Result> run() && {
    runs_.push_back(program_.run(0, true));
    // Only a program that BEFORE cut short has more launches to show.
    if (compiled_case_.compiled().size() == 2)
      runs_.push_back(program_.run(1, !runs_[0].process.succeeded()));
    for (size_t i = 0; i < program_.count(); ++i) judge(program_.launch(i));
    const auto failed = std::ranges::find_if(runs_, fails);
    const bool is_afters_alone = failed != runs_.end() && failed != runs_.begin() && is_own_failure(*failed);
    for (const Kernel& kernel : kernels_) {
      results_.push_back(
          kernel.launches.result(is_afters_alone ? std::optional(ending_of(*failed)) : std::nullopt));
      offer_case(compiled_case_, kernel.name, kernel.deciding, kernels_.size() == 1, results_.back());
    }
    if (failed != runs_.end()) add_unexplained_failure(*failed);
    // Such as a kernel that only warms the GPU up.
    const auto is_idle = [](const Result& result) { return result.reason_code == Reason::NothingStored; };
    if (!std::ranges::all_of(results_, is_idle)) std::erase_if(results_, is_idle);
    add_obstacles();
    return std::move(results_);
  }

 private:
  struct Kernel {
    std::string name;
    LaunchResults launches;
    Launch deciding;
  };

  static bool fails(const HostedRun& run) { return !run.process.succeeded(); }

  void judge(ProgramLaunch launch) {
    if (!is_selected(compiled_case_.settings(), compiled_case_.heading(), source_name(launch.kernel))) return;
    const auto known = std::ranges::find(kernels_, launch.kernel, &Kernel::name);
    Kernel& kernel = known != kernels_.end()
                         ? *known
                         : kernels_.emplace_back(launch.kernel, LaunchResults(compiled_case_, launch.kernel));
    const Detail about{"launch", "the program's: " + describe_launch(launch.launch)};
    bool is_deciding = false;
    try {
      if (compiled_case_.settings().inspect_launch) compiled_case_.settings().inspect_launch(launch.launch);
      is_deciding = kernel.launches.add(
          {.launch = launch.launch, .threads = compiled_case_.settings().run.threads}, about);
    } catch (const std::exception&) {
      is_deciding =
          kernel.launches.add_obstacle(doubt_of_exception(compiled_case_.heading().case_file), about);
    }
    if (is_deciding) kernel.deciding = std::move(launch.launch);
  }

  void add_unexplained_failure(const HostedRun& failed) {
    const bool is_its_alone = !std::ranges::all_of(runs_, fails) && is_own_failure(failed);
    const bool is_befores = is_its_alone && &failed == runs_.data();
    const auto explains_it = [&](const Result& result) {
      return !result.findings.empty() && (result.verdict != Verdict::Fixed || is_befores);
    };
    if (std::ranges::any_of(results_, explains_it)) return;
    add_undecided({Reason::ProgramFailed, fmt::format("{}the program {}",
                                                      !is_its_alone ? ""
                                                      : is_befores  ? "with BEFORE alone, "
                                                                    : "with AFTER alone, ",
                                                      ending_of(failed))});
  }

  void add_obstacles() {
    for (const Result& result : runs_.front().results) {
      const auto is_its = [&](const Kernel& kernel) { return source_name(kernel.name) == result.kernel; };
      // Such as a library's kernel, or a call that the runtime lacks.
      if (result.verdict == Verdict::Pass || std::ranges::any_of(kernels_, is_its)) continue;
      const std::string cause =
          result.findings.empty() ? result.reason.value_or("") : result.findings.front().message;
      add_undecided({Reason::Unsupported,
                     result.kernel.empty() ? cause : fmt::format("in `{}`: {}", result.name, cause)});
    }
    if (program_.count() == 0 && results_.empty())
      add_undecided({Reason::NothingLaunched, "the program launches none of its kernels"});
  }

  void add_undecided(Doubt doubt) {
    if (is_selected(compiled_case_.settings(), compiled_case_.heading(), ""))
      results_.push_back(unjudged(compiled_case_.heading(), std::move(doubt)));
  }

  const CompiledCase& compiled_case_;
  CapturedProgram program_;
  std::vector<HostedRun> runs_;
  std::list<Kernel> kernels_;
  std::vector<Result> results_;
};

}  // namespace

CapturedProgram::CapturedProgram(const CompiledCase& compiled_case)
    : compiled_case_(compiled_case), program_(build_host_side(compiled_case)) {}

HostedRun CapturedProgram::run(size_t build, bool captures) {
  const RunSettings& run = compiled_case_.settings().run;
  HostedSettings settings{.target = compiled_case_.request().target,
                          .workgroup_steps = run.limits.workgroup,
                          .launch_steps = run.limits.launch,
                          .own_code = fs::absolute(compiled_case_.compiled()[build].module.code)};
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
  const auto has_the_symbol = [&](const Compiled& one) {
    return std::ranges::any_of(one.code,
                               [&](const auto& code) { return code->kernel(*captured.kernel) != nullptr; });
  };
  // Releases of clang differ in how they mangle some templates.
  return {std::ranges::all_of(compiled_case_.compiled(), has_the_symbol) ? *captured.kernel
                                                                         : source_name(*captured.kernel),
          std::move(*captured.launch)};
}

bool is_program(const CompiledCase& compiled_case) {
  const auto has_kernels = [](const Compiled& one) {
    return !one.code.empty() && !one.code.front()->kernels().empty();
  };
  // A project's program is made of more files than the one with its `main`.
  return compiled_case.settings().runs_programs && !compiled_case.subject().launch &&
         !compiled_case.settings().project_captures &&
         std::ranges::all_of(compiled_case.compiled(), has_kernels) &&
         has_main(compiled_case.subject().source);
}

std::vector<Result> judge_program(const CompiledCase& compiled_case) {
  try {
    return ProgramJudge(compiled_case).run();
  } catch (const Unsupported&) {
    const Result obstacle = result_of_exception(compiled_case.heading());
    std::vector<Result> results = judge_bare_kernels(compiled_case);
    results.push_back(obstacle);
    return results;
  }
}

}  // namespace lanediff
