#include "reports/scan_terminal.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "reports/basis.h"
#include "reports/causes.h"
#include "reports/terminal.h"

namespace lanediff {
namespace {

constexpr size_t kMostResultsShownWhole = 100;
constexpr size_t kMostFamiliesListed = 12;
constexpr size_t kMostExamplesOfARule = 3;

// A template's name, or a generated name up to its first parameter, as in Cijk_Ailk_Bljk_DB_MT64x64x4.
std::string family_of(const std::string& kernel) {
  const std::string name = kernel.substr(0, kernel.find('<'));
  const size_t first = name.find('_');
  const size_t digit = name.find_first_of("0123456789", first);
  return name.size() != kernel.size() || digit == std::string::npos ? name
                                                                    : name.substr(0, name.rfind('_', digit));
}

struct Family {
  size_t kernels = 0;
  std::set<std::string> targets;
  const Result* example = nullptr;
};

using Families = std::map<std::string, Family>;

// By rule.
std::map<std::string, Families> group(std::span<const Result> results,
                                      std::vector<Finding> Result::* findings) {
  std::map<std::string, Families> groups;
  for (const Result& result : results) {
    std::set<std::string> rules;
    for (const Finding& finding : result.*findings) {
      if (finding.side == Side::Before || finding.rule.empty() || !rules.insert(finding.rule).second)
        continue;
      Family& family = groups[finding.rule][family_of(result.kernel)];
      if (family.kernels++ == 0 ||
          (result.verdict == Verdict::Regressed && family.example->verdict != result.verdict))
        family.example = &result;
      family.targets.insert(result.target);
    }
  }
  return groups;
}

std::string heading_of(const std::string& rule, const Families& families) {
  size_t kernels = 0;
  for (const auto& [name, family] : families) kernels += family.kernels;
  return fmt::format("  {}: {} kernel{} in {} famil{}\n", rule, kernels, kernels == 1 ? "" : "s",
                     families.size(), families.size() == 1 ? "y" : "ies");
}

// Adds those that are worth showing in full to `examples`.
std::string findings_by_rule(std::span<const Result> results, std::set<const Result*>& examples) {
  std::string text;
  for (const auto& [rule, families] : group(results, &Result::findings)) {
    std::vector<std::pair<std::string, Family>> ranked(families.begin(), families.end());
    std::ranges::sort(ranked, {}, [](const auto& entry) {
      const Family& family = entry.second;
      return std::tuple(family.example->verdict != Verdict::Regressed, SIZE_MAX - family.kernels,
                        family.example);
    });
    text += heading_of(rule, families);
    for (size_t i = 0; i < std::min(ranked.size(), kMostFamiliesListed); ++i) {
      const auto& [name, family] = ranked[i];
      text += fmt::format("{:>8}  {}  ({})\n", family.kernels, name, fmt::join(family.targets, ", "));
      if (i < kMostExamplesOfARule) examples.insert(family.example);
    }
    if (ranked.size() > kMostFamiliesListed)
      text += fmt::format("          and {} more\n", ranked.size() - kMostFamiliesListed);
  }
  return text.empty() ? "" : "Findings:\n" + text;
}

}  // namespace

std::string terminal_scan_report(std::span<const Result> results, bool in_colour) {
  std::set<const Result*> examples;
  std::string summary = findings_by_rule(results, examples);
  std::string notes;
  for (const auto& [rule, families] : group(results, &Result::notes)) notes += heading_of(rule, families);
  if (!notes.empty()) summary += "Notes:\n" + notes;

  std::string text;
  std::vector<Result> unjudged;
  std::map<Verdict, size_t> counts;
  size_t hidden = 0;
  for (const Result& result : results) {
    const bool is_ungrouped =
        result.verdict != Verdict::Pass &&
        (result.findings.empty() || result.has_crash() || result.verdict == Verdict::Fixed);
    if (is_ungrouped) unjudged.push_back(result);
    if (results.size() <= kMostResultsShownWhole || examples.contains(&result) ||
        (is_ungrouped && ++counts[result.verdict] <= kMostFamiliesListed)) {
      text += terminal_report(result, in_colour);
    } else {
      hidden += result.verdict != Verdict::Pass;
    }
  }
  if (results.size() == 1) return text;
  if (hidden != 0) text += fmt::format("{} more results did not pass; --json lists all\n", hidden);
  text += printable(summary + shared_causes(unjudged));
  for (const std::string& line : basis_summary(results)) text += line + '\n';
  return text + verdict_counts(results) + '\n';
}

}  // namespace lanediff
