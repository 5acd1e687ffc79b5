#include <fmt/ranges.h>

#include "reports/basis.h"
#include "reports/escape.h"
#include "reports/formats.h"
#include "reports/outline.h"
#include "reports/terminal.h"

namespace lanediff {
namespace {

// With these, a report stays under the 1 MiB that GitHub takes for a job summary.
constexpr size_t kMostItems = 40;
constexpr size_t kMostDiagnostics = 10;

std::string and_more(size_t count) {
  return count > kMostItems ? fmt::format("- and {} more\n", count - kMostItems) : "";
}

std::string item_of(const Report& report, size_t index) {
  const Result& result = report.results[index];
  std::string text = fmt::format("- **{}** {}\n", name_of(result.verdict), markdown_code(label_of(result)));
  if (const std::string basis = basis_text(result); !basis.empty()) text += "  - " + basis + '\n';
  if (const std::string gist = cause_line(result); !gist.empty()) text += "  - " + markdown_code(gist) + '\n';
  if (!report.night) return text;
  for (const Detail& row : track_rows(report.night->tracks[index]))
    text += fmt::format("  - {}: {}\n", row.label, markdown_code(row.text));
  return text;
}

std::string list_of(const char* title, std::span<const std::string> lines) {
  if (lines.empty()) return "";
  std::string text = fmt::format("\n## {} ({})\n\n", title, lines.size());
  for (const std::string& line : lines.first(std::min(lines.size(), kMostItems)))
    text += "- " + markdown_code(line) + '\n';
  return text + and_more(lines.size());
}

std::string basis_of(std::span<const Result> results) {
  std::set<std::string> builds;
  for (const Result& result : results) {
    if (!result.builds.empty() && builds.size() < kMostItems)
      builds.insert(markdown_code(builds_text(result)));
  }
  std::vector<std::string> lines = basis_summary(results);
  if (results.size() == 1 && !basis_text(results[0]).empty()) lines = {basis_text(results[0])};
  if (!builds.empty()) lines.insert(lines.begin(), fmt::format("Builds: {}", fmt::join(builds, ", ")));
  return lines.empty() ? "" : fmt::format("\n{}.\n", fmt::join(lines, ". "));
}

}  // namespace

std::string markdown_report(const Report& report) {
  std::string text = fmt::format("# lanediff: {}\n", headline_of(report));
  if (report.night)
    text +=
        fmt::format("\n{}. Started {}.\n", verdict_counts(report.results), report.night->tonight().started);
  if (report.shard) text += fmt::format("\nOnly shard {} of {}.\n", report.shard->index, report.shard->count);
  text += basis_of(report.results);
  for (const Section& section : sections_of(report)) {
    text += fmt::format("\n## {} ({})\n\n", section.title, section.results.size());
    for (size_t i = 0; i < std::min(section.results.size(), kMostItems); ++i) {
      text += item_of(report, section.results[i]);
      if (section.is_urgent && i < kMostDiagnostics)
        text += '\n' + markdown_block(diagnostic_of(report, section.results[i])) + '\n';
    }
    text += and_more(section.results.size());
  }
  if (!report.night) return text;
  return text + list_of("No longer run", report.night->gone) + list_of("Remarks", report.night->remarks);
}

}  // namespace lanediff
