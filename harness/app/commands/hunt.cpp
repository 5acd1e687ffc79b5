#include "commands/hunt.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "commands/output.h"
#include "commands/plan.h"
#include "hunt/hunt.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {
namespace {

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

}  // namespace

int run_hunt(const HuntCommandOptions& options) {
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

}  // namespace lanediff
