#include "commands/merge.h"

#include <fmt/format.h>

#include "commands/nightly.h"
#include "commands/output.h"
#include "commands/plan.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {

int run_merge(const NightlyOptions& options) {
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(options.common);
  std::vector<ReportPart> parts;
  parts.reserve(options.common.paths.size());
  for (const std::string& file : options.common.paths)
    parts.push_back({file, read_json_report(read_file(file), file)});
  if (!options.config.empty()) return conclude_nightly(options, std::move(parts));

  check_outputs(options.common);
  std::set<std::string> starts;
  for (const ReportPart& part : parts) starts.insert(part.report.started);
  starts.erase("");
  const Report report{.results = merge_reports(std::move(parts)),
                      .started = starts.empty() ? "" : *starts.begin()};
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

}  // namespace lanediff
