#include "reports/transformations.h"

#include <fmt/format.h>

namespace lanediff {
namespace {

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
    }
    if (!report.code) continue;
    rows.push_back({"fired", std::string(prefix_of(report.side)) + firings(report)});
    built.push_back(&report);
  }
  if (built.empty()) return rows;
  const CodeSize& before = *built.front()->code;
  const CodeSize& after = *built.back()->code;
  rows.push_back(
      {after.valu > before.valu ? "cost" : "code",
       std::string(built.size() == 1 ? prefix_of(built.front()->side) : "") + sizes(before, after)});
  return rows;
}

}  // namespace lanediff
