#include "commands/exec.h"

#include <fmt/format.h>

#include "commands/output.h"
#include "commands/plan.h"
#include "devices/hip/launch/run_hosted.h"
#include "judge/decide.h"
#include "reports/terminal.h"
#include "support/broken_machine.h"
#include "support/error.h"

namespace lanediff {
namespace {

HostedLibrary library_of(const ExecOptions& options) {
  const std::string& device = options.common.device;
  if (device == "emulator") return HostedLibrary::StandIn;
  if (device != "hip") throw InputError("--device {}: a program runs on `emulator` or `hip`", device);
  if (!options.capture_folder)
    throw InputError("--device hip: on a GPU, exec can only capture; add --capture DIR");
  if (!options.common.targets.empty())
    throw InputError("--target: with --device hip the target is the GPU's");
  return HostedLibrary::Recorder;
}

HostedSettings hosted_settings_of(const ExecOptions& options) {
  JudgeOptions common = options.common;
  common.device = "emulator";
  HostedSettings settings{.workgroup_steps = common.max_steps,
                          .launch_steps = common.max_steps,
                          .ignored_rules = settings_of(common).run.ignored_rules,
                          .threads = jobs_of(common)};
  if (options.capture_folder) {
    settings.capture = {.folder = *options.capture_folder,
                        .filter = common.filter,
                        .most_for_a_kernel = options.capture_limit,
                        .saves_expected = options.saves_expected};
  }
  return settings;
}

size_t count_cases(const std::optional<std::string>& folder) {
  std::error_code ignored;
  return folder && fs::is_directory(*folder, ignored)
             ? std::ranges::count_if(find_cases({*folder}), is_toml_file)
             : 0;
}

Result about_the_program(const ExecOptions& options, Doubt doubt) {
  return unjudged({.case_file = options.words.front(),
                   .name = fs::path(options.words.front()).filename(),
                   .device = options.common.device},
                  std::move(doubt));
}

}  // namespace

int run_exec(const ExecOptions& options) {
  check_outputs(options.common);
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(options.common);
  const HostedLibrary library = library_of(options);
  HostedSettings settings = hosted_settings_of(options);
  const size_t cases_before = count_cases(options.capture_folder);

  std::vector<Result> results;
  std::vector<Result> failures;
  int programs_status = 0;
  for (const std::optional<Target>& target : targets_of(options.common)) {
    settings.target = target;
    const HostedRun run = run_hosted({.words = options.words}, library, settings, run_attached);
    results.insert(results.end(), run.results.begin(), run.results.end());
    if (run.process.was_stopped && run.process.succeeded()) {
      results.push_back(
          about_the_program(options, {Reason::Stopped, "the run was stopped, so it is incomplete"}));
      break;
    }
    if (!run.process.succeeded()) {
      failures.push_back(
          about_the_program(options, {Reason::BadInput, "the program " + describe_end(run.process)}));
      programs_status = run.process.signal != 0 ? 128 + run.process.signal : run.process.exit_code;
      if (was_killed_from_outside(run.process)) break;
    } else if (library == HostedLibrary::StandIn ? run.results.empty() : !run.used_the_runtime) {
      const char* cause = library != HostedLibrary::StandIn
                              ? "the program made no launch that lanediff could see"
                          : run.used_the_runtime ? "the program launched no kernel, so nothing was tested"
                                                 : "the program never called libamdhip64, release 5, 6 or 7";
      results.push_back(about_the_program(options, {Reason::NothingLaunched, cause}));
    }
  }
  const int status = exit_code(results, failing_verdicts);
  results.insert(results.end(), failures.begin(), failures.end());

  // Standard output is the program's. A library runs hundreds of kernels, so a plain pass is only counted.
  for (const Result& result : results) {
    if (result.verdict != Verdict::Pass || !result.notes.empty())
      fmt::print(stderr, "{}", terminal_report(result, wants_colour(stderr)));
  }
  if (options.capture_folder) {
    const size_t saved = count_cases(options.capture_folder) - cases_before;
    fmt::print(stderr, "{} new case{} in {}\n", saved, saved == 1 ? "" : "s",
               printable(*options.capture_folder));
  }
  if (library == HostedLibrary::StandIn || !results.empty())
    fmt::print(stderr, "{}", terminal_summary(results));
  write_outputs(options.common, results);
  return status != 0 ? status : programs_status;
}

}  // namespace lanediff
