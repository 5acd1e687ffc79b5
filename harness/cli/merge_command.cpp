#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/nightly.h"
#include "cli/output.h"
#include "cli/plan.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {
namespace {

int execute(const NightlyOptions& options) {
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(options.common);
  std::vector<ReportPart> parts;
  parts.reserve(options.common.paths.size());
  for (const std::string& file : options.common.paths)
    parts.push_back({file, read_json_report(read_file(file), file)});
  if (!options.config.empty()) return conclude_nightly(options, std::move(parts));

  check_outputs(options.common);
  const Report report{.results = merge_reports(std::move(parts))};
  if (report.results.empty()) throw InputError("the files hold no result: nothing was judged");
  std::FILE* const stream = text_stream(options.common);
  for (const Result& result : report.results) {
    if (result.verdict != Verdict::Pass)
      fmt::print(stream, "{}", terminal_report(result, wants_colour(stream)));
  }
  fmt::print(stream, "{}", terminal_summary(report.results));
  write_outputs(options.common, report);
  return exit_code(report.results, failing_verdicts);
}

}  // namespace

void add_merge_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<NightlyOptions>();
  CLI::App* command =
      app.add_subcommand("merge", "Join the results of shards, or turn JSON results into another format");
  command->add_option("FILE", options->common.paths, "What --json wrote")->required()->type_name("");
  CLI::Option* fail_on = add_fail_on_option(*command, options->common);
  add_report_options(*command, options->common);
  CLI::Option* nightly =
      command->add_option("--nightly", options->config, "Make a night of the shards of this config")
          ->type_name("CONFIG")
          ->excludes(fail_on);
  command->add_option("--folder", options->folder, "As for `nightly`")->type_name("DIR")->needs(nightly);
  add_jobs_option(*command, options->common);
  command->footer(R"(Examples:
  lanediff merge shard-*.json --html report.html --junit junit.xml
  lanediff merge shard-*.json --nightly nightly.toml

Exit status: 2 if a shard is missing or given twice; else that of the whole run.)");
  command->callback([options, &exit_code] { exit_code = execute(*options); });
}

}  // namespace lanediff
