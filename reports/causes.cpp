#include "reports/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "reports/escape.h"

namespace lanediff {
namespace {

constexpr size_t kMostCausesShown = 20;

// Numbers, files and names in backquotes vary among results with one cause. A digit within a word stays.
std::string without_particulars(const std::string& text) {
  const auto is_in_word = [](char letter) {
    return std::isalnum(static_cast<u8>(letter)) != 0 || letter == '_';
  };
  std::string general;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    if (text[at] == '`') end = std::min(text.find('`', end), text.size() - 1) + 1;
    while (is_in_word(text[at]) && end < text.size() && is_in_word(text[end])) ++end;
    const std::string_view word = std::string_view(text).substr(at, text.find(' ', at) - at);
    const bool is_place =
        text[at] != '`' && (at == 0 || text[at - 1] == ' ') && word.find(".ll:") != std::string::npos;
    if (is_place) end = at + word.size();
    const bool varies = is_place || text[at] == '`' || std::isdigit(static_cast<u8>(text[at])) != 0;
    general += varies ? "_" : text.substr(at, end - at);
    at = end;
  }
  return general;
}

// Instances of one template, and kernels that go wrong at the same kind of instruction, tend to share a bug.
std::string cause_of_fault(const Result& result) {
  const Finding& finding = result.findings.front();
  std::string cause(name_of(finding.kind));
  if (finding.kind == FindingKind::Mismatch && finding.rule == "value") {
    return fmt::format("{} in {}:{}", cause, result.name, result.kernel.substr(0, result.kernel.find('<')));
  }
  if (finding.kind == FindingKind::CompilerCrash) {
    const size_t words = finding.message.find('\n') + 1;
    return fmt::format("{}: {}", cause, without_particulars(first_line(finding.message.substr(words))));
  }
  if (!finding.rule.empty()) cause += fmt::format(" ({})", finding.rule);
  if (const std::optional<Location>& at = finding.location)
    cause += " at " + at->instruction.substr(0, at->instruction.find(' '));
  return cause;
}

struct Group {
  std::string cause;
  std::vector<const Result*> results;
};

}  // namespace

std::string shared_causes(std::span<const Result> results) {
  std::map<std::pair<Verdict, std::string>, Group> by_cause;
  for (const Result& result : results) {
    if (result.verdict == Verdict::Pass || (result.findings.empty() && !result.reason)) continue;
    const bool is_judged = result.verdict != Verdict::Undecided && !result.findings.empty();
    const std::string cause = is_judged ? cause_of_fault(result) : first_line(result.reason.value_or(""));
    Group& group = by_cause[{result.verdict, is_judged ? cause : without_particulars(cause)}];
    if (group.results.empty()) group.cause = cause;
    group.results.push_back(&result);
  }
  std::vector<Group> groups;
  for (auto& [key, group] : by_cause) {
    if (group.results.size() > 1) groups.push_back(std::move(group));
  }
  if (groups.empty()) return "";
  std::ranges::sort(groups, {}, [](const Group& group) {
    return std::pair(-std::ssize(group.results), group.results.front());
  });

  std::string text = "Shared causes:\n";
  for (const Group& group : std::span(groups).first(std::min(groups.size(), kMostCausesShown))) {
    const Result& example = *group.results.front();
    text +=
        fmt::format("{:>6} {}  {}\n       such as {}{}{}\n", group.results.size(), name_of(example.verdict),
                    group.cause, example.name, example.kernel.empty() ? "" : ":", example.kernel);
  }
  if (groups.size() > kMostCausesShown)
    text += fmt::format("       and {} more\n", groups.size() - kMostCausesShown);
  return text;
}

}  // namespace lanediff
