#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/plan.h"
#include "hunt/hunt.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {
namespace {

struct Options {
  JudgeOptions common{.builds = {""}};
  double minutes = 10;
  std::optional<u64> seed;
  std::optional<u64> kernels;
  std::optional<size_t> causes;
  std::string folder = "lanediff-hunt";
};

// One for each cause, and one for each reason why kernels were not decided.
std::vector<Result> results_of(const Hunt& hunt) {
  std::vector<Result> results;
  results.reserve(hunt.causes.size() + hunt.obstacles.size());
  for (const Cause& cause : hunt.causes) results.push_back(cause.result);
  for (const auto& [reason, obstacle] : hunt.obstacles) results.push_back(obstacle.example);
  return results;
}

std::string json_of(const Hunt& hunt, u64 seed) {
  using Json = nlohmann::ordered_json;
  Json report = Json::parse(json_report(results_of(hunt)));
  report.update({{"seed", seed},
                 {"kernels", hunt.kernels()},
                 {"seconds", hunt.seconds},
                 {"verdicts", Json::object()},
                 {"causes", Json::array()}});
  for (const auto& [verdict, count] : hunt.verdicts)
    report["verdicts"][std::string(name_of(verdict))] = count;
  for (const Cause& cause : hunt.causes) {
    report["causes"].push_back({{"name", cause.name},
                                {"culprit", cause.culprit ? Json(*cause.culprit) : Json()},
                                {"kernels", cause.kernels},
                                {"cases", cause.cases},
                                {"reduced", cause.reduced ? Json(*cause.reduced) : Json()}});
  }
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string summary_of(const Hunt& hunt) {
  std::vector<std::string> counts;
  counts.reserve(hunt.verdicts.size());
  for (const auto& [verdict, count] : hunt.verdicts)
    counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  std::string text = fmt::format("{} kernels on {} target{} in {:.0f} s, {:.1f} a second: {}\n",
                                 hunt.kernels(), hunt.targets.size(), hunt.targets.size() == 1 ? "" : "s",
                                 hunt.seconds, hunt.kernels() / hunt.seconds, fmt::join(counts, ", "));
  for (const Cause& cause : hunt.causes)
    text += fmt::format("{:>7}  {}  {}\n", cause.kernels, cause.name,
                        cause.reduced.value_or(cause.cases.front()).string());
  for (const auto& [reason, obstacle] : hunt.obstacles) {
    text += fmt::format("{:>7}  {}  {}: {}\n", obstacle.kernels, name_of(obstacle.example.verdict),
                        obstacle.example.case_file, obstacle.example.reason.value_or(""));
  }
  return printable(text);
}

int execute(const Options& options) {
  const JudgeOptions& common = options.common;
  check_outputs(common);
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(common);
  std::FILE* const report = text_stream(common);
  HuntOptions plan{.seed = options.seed.value_or(std::time(nullptr)),
                   .folder = options.folder,
                   .jobs = jobs_of(common),
                   .time = std::chrono::duration<double>(60 * options.minutes),
                   .kernels = options.kernels,
                   .causes = options.causes,
                   .on_cause = [&](const Cause& cause) {
                     fmt::print(report, "{}:\n{}", cause.name,
                                terminal_report(cause.result, wants_colour(report)));
                     std::fflush(report);
                   }};
  for (const std::optional<Target>& target : targets_of(common)) {
    if (target) plan.targets.push_back(*target);
  }
  const JudgeSettings settings = settings_of(common);
  fmt::print(report, "Hunting with --seed {}\n", plan.seed);
  std::fflush(report);
  const Hunt found = hunt(settings, plan);
  if (found.kernels() == 0)
    throw InputError("--minutes {}: the time ran out before any kernel was judged", options.minutes);
  fmt::print(report, "{}", summary_of(found));

  JudgeOptions others = common;
  others.json.reset();
  write_outputs(others, results_of(found));
  if (common.json == "-") fmt::print("{}", json_of(found, plan.seed));
  if (common.json && common.json != "-") write_report_file("--json", *common.json, json_of(found, plan.seed));
  return exit_code(results_of(found), failing_verdicts);
}

}  // namespace

void add_hunt_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<Options>();
  CLI::App* command =
      app.add_subcommand("hunt", "Generate kernels, check them, and bisect and reduce those that fail");
  command->add_option("BUILD", options->common.builds.front(), "The build to judge")
      ->required()
      ->type_name("");
  command->add_option("--minutes", options->minutes, "How long (default: 10)")
      ->option_text("N")
      ->check(CLI::Range(0.001, 1e6));
  command->add_option("--count", options->kernels, "Stop after this many kernels")
      ->option_text("N")
      ->check(CLI::PositiveNumber);
  command->add_option("--causes", options->causes, "Stop after this many causes")
      ->option_text("N")
      ->check(CLI::PositiveNumber);
  command->add_option("--seed", options->seed, "The kernels are those of `generate` (default: the time)")
      ->option_text("N")
      ->check(CLI::NonNegativeNumber);
  command->add_option("-o,--output", options->folder, "Where failures are kept (default: lanediff-hunt)")
      ->type_name("DIR");
  add_common_options(
      *command, options->common,
      "  lanediff hunt llvm@15 --minutes 5\n  lanediff hunt \"llc-22 -global-isel\" --target gfx942");
  for (const char* unused : {"--shard", "--filter", "--save"})
    command->remove_option(command->get_option(unused));
  command->callback([options, &exit_code] { exit_code = execute(*options); });
}

}  // namespace lanediff
