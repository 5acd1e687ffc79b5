#include "reports/basis.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "result/percent.h"

namespace lanediff {
namespace {

void add_spread(std::vector<std::string>& lines, std::span<const Result> results, std::string_view what,
                std::optional<double> Result::* share) {
  std::vector<double> shares;
  for (const Result& result : results) {
    if (result.*share) shares.push_back(*(result.*share));
  }
  if (shares.size() < 2) return;
  std::ranges::sort(shares);
  lines.push_back(fmt::format("{}: median {}%, least {}%", what, percent(shares[(shares.size() - 1) / 2]),
                              percent(shares.front())));
}

}  // namespace

std::string builds_text(const Result& result) { return fmt::format("{}", fmt::join(result.builds, " -> ")); }

std::string basis_text(const Result& result) {
  std::vector<std::string> parts;
  if (result.coverage) {
    parts.push_back(fmt::format("{}% ran", percent(*result.coverage)));
    if (result.launches > 1U) parts.back() += fmt::format(" in {} launches", *result.launches);
  }
  if (result.compared) parts.push_back(fmt::format("{}% compared", percent(*result.compared)));
  if (result.scanned) parts.push_back(fmt::format("{} instructions scanned", *result.scanned));
  if (result.asked_only_checkers && !result.scanned) parts.emplace_back("checkers only");
  size_t unrun = 0;
  for (const Stretch& stretch : result.unrun_changes) unrun += stretch.instructions;
  if (unrun != 0)
    parts.push_back(fmt::format("{} changed instruction{} never ran", unrun, unrun == 1 ? "" : "s"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> basis_summary(std::span<const Result> results) {
  std::vector<std::string> lines;
  add_spread(lines, results, "Coverage", &Result::coverage);
  add_spread(lines, results, "Output compared", &Result::compared);
  u64 scanned = 0;
  for (const Result& result : results) scanned += result.scanned.value_or(0);
  if (results.size() > 1 && scanned != 0) lines.push_back(fmt::format("Scanned: {} instructions", scanned));
  if (results.size() > 1 && std::ranges::any_of(results, &Result::asked_only_checkers))
    lines.emplace_back("Only the checkers were asked, and no value was compared");
  return lines;
}

}  // namespace lanediff
