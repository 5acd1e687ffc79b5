#include "reports/transformations.h"

#include <fmt/ranges.h>

#include <ranges>

namespace lanediff {
namespace {

// The JSON report has more.
constexpr size_t kChangesShown = 3;

std::string_view prefix_of(Side side) {
  return side == Side::Before ? "BEFORE " : side == Side::After ? "AFTER " : "";
}

std::string firings(const TransformationReport& report) {
  std::vector<std::string> parts;
  for (const PassActivity& activity : report.passes) {
    if (activity.fired != 0) parts.push_back(fmt::format("{} {}", activity.pass, activity.fired));
  }
  return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
}

void add_changes(std::vector<Detail>& rows, const TransformationReport& report, const std::string& pass) {
  const auto activity = std::ranges::find(report.passes, pass, &PassActivity::pass);
  if (activity == report.passes.end()) return;
  for (const std::string& change : activity->changes | std::views::take(kChangesShown))
    rows.push_back({"changed", change});
}

std::string sizes(const CodeSize& before, const CodeSize& after) {
  const auto count = [&](const char* name, u64 CodeSize::* field) {
    if (before.*field == after.*field) return fmt::format("{} {}", name, after.*field);
    return fmt::format("{} {} -> {} ({:+})", name, before.*field, after.*field,
                       static_cast<i64>(after.*field - before.*field));
  };
  return fmt::format("{}, {}, {}, {}", count("instructions", &CodeSize::instructions),
                     count("VALU", &CodeSize::valu), count("SGPRs", &CodeSize::sgprs),
                     count("VGPRs", &CodeSize::vgprs));
}

}  // namespace

std::vector<Detail> transformation_rows(const Result& result) {
  std::vector<Detail> rows;
  std::vector<const TransformationReport*> built;
  for (const TransformationReport& report : result.transformations) {
    for (const ChosenVariant& chosen : report.variants) {
      if (chosen.label.empty()) continue;
      rows.push_back(
          {"variant", fmt::format("{}{}={} ({}): {}", prefix_of(report.side), chosen.transformation,
                                  chosen.variant, chosen.label, chosen.summary)});
      if (!result.findings.empty()) add_changes(rows, report, chosen.pass);
    }
    if (!report.code) continue;
    rows.push_back({"fired", std::string(prefix_of(report.side)) + firings(report)});
    built.push_back(&report);
  }
  if (built.empty()) return rows;
  const CodeSize& before = *built.front()->code;
  const CodeSize& after = *built.back()->code;
  rows.push_back({after.valu > before.valu ? "cost" : "code",
                  std::string(built.size() == 1 ? prefix_of(built.front()->side) : "") +
                      sizes(before, after) + (built.back()->has_same_code ? "; the same in both" : "")});
  return rows;
}

}  // namespace lanediff
