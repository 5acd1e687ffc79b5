#include "reports/outline.h"

#include <fmt/ranges.h>

#include <functional>

#include "reports/basis.h"
#include "reports/escape.h"
#include "reports/terminal.h"

namespace lanediff {
namespace {

constexpr size_t kMostDiagnostics = 20;
constexpr size_t kMostLines = 50;

struct Heading {
  Standing standing;
  const char* title;
  const char* in_headline;
};

constexpr std::array<Heading, 6> kHeadings{{
    {Standing::New, "New since the last night", "new"},
    {Standing::Mended, "Mended", "mended"},
    {Standing::Failing, "Still failing", "still failing"},
    {Standing::KnownPasses, "Listed as known failures, but passing", "known but passing"},
    {Standing::Known, "Known failures", "known"},
    {Standing::Undecided, "Never decided", "never decided"},
}};

std::string and_more(size_t count, size_t shown) {
  return count > shown ? fmt::format("  and {} more\n", count - shown) : "";
}

}  // namespace

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections;
  const auto add = [&](const char* title, bool is_urgent, const std::function<bool(size_t)>& belongs) {
    Section section{.title = title, .is_urgent = is_urgent};
    for (size_t i = 0; i < report.results.size(); ++i) {
      if (belongs(i)) section.results.push_back(i);
    }
    if (!section.results.empty()) sections.push_back(std::move(section));
  };
  if (!report.night) {
    add("Failures", true, [&](size_t i) { return is_fault(report.results[i].verdict); });
    add("Errors", false, [&](size_t i) { return report.results[i].verdict == Verdict::Error; });
    add("Undecided", false, [&](size_t i) { return report.results[i].verdict == Verdict::Undecided; });
    add("Fixed", false, [&](size_t i) { return report.results[i].verdict == Verdict::Fixed; });
    return sections;
  }
  const std::vector<Track>& tracks = report.night->tracks;
  for (const Heading& heading : kHeadings) {
    add(heading.title, heading.standing == Standing::New,
        [&](size_t i) { return tracks[i].standing == heading.standing; });
    if (heading.standing == Standing::Failing)
      add("Flaky", false, [&](size_t i) { return tracks[i].is_flaky; });
  }
  return sections;
}

std::string headline_of(const Report& report) {
  if (!report.night) return verdict_counts(report.results);
  const Night& night = *report.night;
  std::vector<std::string> counts;
  const auto add = [&](i64 count, const char* what) {
    if (count != 0) counts.push_back(fmt::format("{} {}", count, what));
  };
  for (const Heading& heading : kHeadings)
    add(std::ranges::count(night.tracks, heading.standing, &Track::standing), heading.in_headline);
  add(std::ranges::count(night.tracks, true, &Track::is_flaky), "flaky");
  add(std::ssize(night.gone), "no longer run");
  return fmt::format("Night {} {}{}{}", night.tonight().number,
                     night.tonight().exit_code == 0 ? "passes" : "fails", counts.empty() ? "" : ": ",
                     fmt::join(counts, ", "));
}

std::string label_of(const Result& result) {
  std::vector<std::string> parts{result.job, result.case_file, result.kernel, result.target,
                                 result.device == "emulator" ? "" : result.device};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string cause_line(const Result& result) {
  if (result.reason) return first_line(*result.reason);
  if (result.findings.empty()) return "";
  const Finding& finding = result.findings.front();
  return fmt::format("{}: {}", name_of(finding.kind), first_line(finding.message));
}

std::vector<Detail> track_rows(const Track& track) {
  std::vector<Detail> rows{{"pass", track.investigation.culprit},
                           {"reduced", track.investigation.reduced_case},
                           {"search", track.investigation.account},
                           {"listed", track.remark}};
  if (track.standing == Standing::Failing) rows.push_back({"since", fmt::format("night {}", track.since)});
  if (track.is_flaky) rows.push_back({"nights", track.recent});
  std::erase_if(rows, [](const Detail& row) { return row.text.empty(); });
  return rows;
}

std::string diagnostic_of(const Report& report, size_t index, bool in_colour) {
  const Result& result = report.results[index];
  std::string text = terminal_report(result, in_colour);
  if (text.ends_with("\n\n")) text.pop_back();
  std::vector<Detail> rows = report.night ? track_rows(report.night->tracks[index]) : std::vector<Detail>{};
  if (!result.job.empty()) rows.insert(rows.begin(), {"job", result.job});
  if (result.passed_on_retry) rows.push_back({"retry", "a second try passed"});
  if (!result.command.empty()) rows.push_back({"again", result.command});
  for (const Detail& row : rows) text += printable(fmt::format("  {:<7} {}\n", row.label, row.text));
  return text;
}

std::string night_text(const Report& report, bool in_colour) {
  const Night& night = *report.night;
  std::string text;
  for (const Section& section : sections_of(report)) {
    text += fmt::format("{} ({})\n", section.title, section.results.size());
    for (size_t i = 0; i < std::min(section.results.size(), kMostLines); ++i) {
      const size_t index = section.results[i];
      const Result& result = report.results[index];
      if (section.is_urgent && i < kMostDiagnostics) {
        text += '\n' + diagnostic_of(report, index, in_colour);
        continue;
      }
      text += printable(
          fmt::format("  {:<9} {}  {}\n", name_of(result.verdict), label_of(result), cause_line(result)));
      for (const Detail& row : track_rows(night.tracks[index]))
        text += printable(fmt::format("    {:<7} {}\n", row.label, row.text));
    }
    text += and_more(section.results.size(), kMostLines) + '\n';
  }
  if (!night.gone.empty()) {
    text += fmt::format("No longer run ({})\n", night.gone.size());
    for (const std::string& label : std::span(night.gone).first(std::min(night.gone.size(), kMostLines)))
      text += "  " + printable(label) + '\n';
    text += and_more(night.gone.size(), kMostLines) + '\n';
  }
  for (const std::string& remark : night.remarks) text += printable(remark) + '\n';
  for (const std::string& line : basis_summary(report.results)) text += line + '\n';
  return text + verdict_counts(report.results) + '\n' + headline_of(report) + '\n';
}

}  // namespace lanediff
