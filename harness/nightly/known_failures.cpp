#include "nightly/known_failures.h"

#include <fnmatch.h>

namespace lanediff {
namespace {

// A kernel's name may hold what a pattern gives meaning to.
bool matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

// A pattern for a folder, a job or a kind covers what lies below it.
bool covers(const std::string& pattern, const std::string& path) {
  return matches(pattern, path) || matches(pattern + (pattern.ends_with('/') ? "*" : "/*"), path);
}

}  // namespace

Signatures signatures_of(const Result& result) {
  if (is_good(result.verdict)) return {};
  Signatures signatures;
  for (const Finding& finding : result.findings) {
    if (is_fault(result.verdict) && finding.side != Side::Before) signatures.insert(finding.signature());
  }
  if (signatures.empty()) signatures.emplace(name_of(result.verdict));
  return signatures;
}

std::vector<const KnownFailure*> entries_about(const Result& result, const std::vector<KnownFailure>& known) {
  std::vector<const KnownFailure*> entries;
  for (const KnownFailure& entry : known) {
    if ((covers(entry.case_pattern, result.case_file) || matches(entry.case_pattern, result.name)) &&
        matches(entry.kernel, result.kernel) && matches(entry.target, result.target) &&
        covers(entry.job, result.job))
      entries.push_back(&entry);
  }
  return entries;
}

Signatures unexcused(Signatures signatures, const std::vector<const KnownFailure*>& entries,
                     const Signatures& first_met) {
  for (const KnownFailure* entry : entries) {
    std::erase_if(signatures, [&](const std::string& signature) {
      const auto names_it = [&](const std::string& pattern) { return covers(pattern, signature); };
      return entry->findings.empty() ? first_met.contains(signature)
                                     : std::ranges::any_of(entry->findings, names_it);
    });
  }
  return signatures;
}

int exit_code_without_history(std::span<const Result> results, const std::vector<KnownFailure>& known) {
  std::vector<Result> counted;
  for (const Result& result : results) {
    const Signatures signatures = signatures_of(result);
    if (result.verdict != Verdict::Undecided &&
        !unexcused(signatures, entries_about(result, known), signatures).empty())
      counted.push_back({.verdict = result.verdict});
  }
  return exit_code(counted);
}

}  // namespace lanediff
