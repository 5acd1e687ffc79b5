#include <fmt/ranges.h>

#include "reports/bisection.h"
#include "reports/terminal.h"

namespace lanediff {
namespace {

// The JSON report has it all.
constexpr size_t kDiffLinesShown = 80;

std::string row(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {:<8} {}\n", label, text);
}

std::string indented_start_of(std::string_view diff) {
  std::string shown;
  for (size_t lines = 0; !diff.empty(); ++lines) {
    if (lines == kDiffLinesShown) return shown + "  ... --json has the rest\n";
    const std::string_view line = diff.substr(0, diff.find('\n'));
    shown += fmt::format("  {}\n", line);
    diff.remove_prefix(std::min(line.size() + 1, diff.size()));
  }
  return shown;
}

}  // namespace

std::string terminal_report(const Experiment& experiment) {
  const char* separator = experiment.remark.empty() ? "" : ": ";
  return printable(row(name_of(experiment.outcome), experiment.what + separator + experiment.remark));
}

std::string terminal_report(const PassBisection& found, const std::string& next, bool lists_experiments) {
  const Result& failure = found.failure;
  std::string text = fmt::format("{}  {}  {}  {}\n",
                                 found.culprit ? "CULPRIT  " + *found.culprit
                                 : found.stage && found.suspects.size() == 2
                                     ? fmt::format("EITHER  {}", fmt::join(found.suspects, " or "))
                                 : found.stage ? "STAGE  " + *found.stage
                                               : "UNDECIDED",
                                 failure.name, failure.target, failure.builds.back());
  text += row("why", found.account) + row("function", found.function.value_or(""));
  if (found.culprit || found.suspects.size() == 2) text += row("stage", found.stage.value_or(""));
  text += row("selector", found.selector.value_or(""));
  if (found.first_stage && found.first_stage != found.culprit) text += row("first in", *found.first_stage);
  text += row("suspects", fmt::format("{}", fmt::join(found.suspects, ", ")));
  if (found.exposed_by)
    text += row("exposed", fmt::format("by {}, with which the case starts to fail", *found.exposed_by));
  if (lists_experiments || !found.culprit) {
    text += '\n';
    for (const Experiment& experiment : found.experiments) text += terminal_report(experiment);
  }
  if (!found.diff.empty()) text += '\n' + indented_start_of(found.diff);
  return printable(text + (next.empty() ? "" : '\n' + row("next", next)));
}

std::string terminal_report(const HistoryBisection& found) {
  std::string text =
      found.changes.empty() ? "NO CHANGE  every build that could be judged does the same\n" : "";
  for (const VerdictChange& change : found.changes) {
    text += fmt::format("{}  {}{}{}\n",
                        std::array{"BROKE", "MENDED", "CHANGED"}.at(static_cast<size_t>(change.kind)),
                        change.after, found.subject.empty() ? "" : "  ", found.subject);
    text += row("fault", change.fault) + row("before", change.before);
    if (!change.skipped.empty())
      text += row(
          "or", fmt::format("any of these, which could not be judged: {}", fmt::join(change.skipped, ", ")));
  }
  return printable(text);
}

std::string terminal_report(const Reduction& reduction) {
  const Result& result = reduction.result;
  const auto& [before, after] = std::tie(reduction.before, reduction.after);
  std::string text = fmt::format("{}  {}  {}  {}\n", reduction.obstacle ? "NOT REDUCED" : "REDUCED",
                                 reduction.case_file.string(), result.target, result.builds.back());
  if (reduction.obstacle)
    text += row("why", "no step would be known to be well defined: " + *reduction.obstacle);
  text += row("kernel",
              fmt::format("{} -> {} lines of IR, in {} tests", before.lines, after.lines, reduction.tests));
  if (before.work_items != 0)
    text += row("launch", fmt::format("{} -> {} work-items, {} -> {} bytes", before.work_items,
                                      after.work_items, before.buffer_bytes, after.buffer_bytes));
  if (reduction.passes)
    text += reduction.passes->culprit ? row("pass", *reduction.passes->culprit)
                                      : row("stage", reduction.passes->stage.value_or(""));
  if (reduction.ran_out_of_time) text += row("note", "the time ran out; reduce this case again to go on");
  for (const fs::path& test : reduction.lit_tests) text += row("lit", test.string());
  text += row("host", reduction.host_program                  ? reduction.host_program->string()
                      : reduction.why_no_host_program.empty() ? ""
                                                              : "none: " + reduction.why_no_host_program);
  return printable(text + row("report", (reduction.case_file.parent_path() / "report.md").string()));
}

}  // namespace lanediff
