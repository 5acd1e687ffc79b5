#include "nightly/known_failures.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include "toolchain/digest.h"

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

bool covers_case(const std::string& pattern, const Result& result) {
  return covers(pattern, result.case_file) ||
         covers(fs::path(pattern).lexically_normal(), fs::path(result.case_file).lexically_normal()) ||
         matches(pattern, result.name);
}

// It stays the same entry when it is moved, or its reason is reworded.
std::string identity_of(const KnownFailure& entry) {
  return digest(fmt::format("{}\n{}\n{}\n{}", entry.case_pattern, entry.kernel, entry.target, entry.job));
}

// On a real device, and on inferred launches, the count of elements changes by itself.
bool counts_elements(const Result& result) { return result.device == "emulator" && !result.launches; }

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

std::vector<const KnownFailure*> entries_about(const Result& result, const NightlyConfig& config) {
  const bool is_whole_job = result.case_file == config.case_of_jobs();
  std::vector<const KnownFailure*> entries;
  for (const KnownFailure& entry : config.known) {
    if ((is_whole_job ? entry.case_pattern == result.case_file : covers_case(entry.case_pattern, result)) &&
        matches(entry.kernel, result.kernel) && matches(entry.target, result.target) &&
        covers(entry.job, result.job))
      entries.push_back(&entry);
  }
  return entries;
}

Excuse renewed(Excuse excuse, const std::vector<const KnownFailure*>& entries, const TestState& last,
               const TestState& tonight) {
  if (entries.empty()) return {};
  std::set<std::string> present;
  for (const KnownFailure* entry : entries) {
    if (entry->findings.empty()) present.insert(identity_of(*entry));
  }
  // Signatures with no entries are from a release that did not record those, or from entries with findings.
  const bool is_meeting =
      excuse.entries.empty() ? excuse.signatures.empty() : !std::ranges::includes(excuse.entries, present);
  const TestState& seen = is_fault(last.verdict) ? last : tonight;
  if (is_meeting && !is_good(seen.verdict)) {
    excuse.signatures.insert(seen.signatures.begin(), seen.signatures.end());
    excuse.signatures.emplace(name_of(seen.verdict));
  }
  // An entry for a flaky test waits for its next failure.
  if (!is_meeting || !is_good(seen.verdict) || !tonight.track.is_flaky) excuse.entries = std::move(present);
  return excuse;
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

Extents extents_of(const Result& result) {
  Extents extents;
  for (const Finding& finding : result.findings) {
    if (is_fault(result.verdict) && finding.side != Side::Before)
      extents[finding.signature()] += counts_elements(result) ? finding.elements.value_or(1) : 1;
  }
  return extents;
}

Signatures outgrown(const Result& result, const Signatures& open,
                    const std::vector<const KnownFailure*>& entries, const TestState& last,
                    TestState& tonight) {
  Excuse& excuse = tonight.excuse;
  Signatures grown;
  for (const auto& [signature, extent] : tonight.extents) {
    if (open.contains(signature)) continue;
    bool is_accepted = !excuse.limits.contains(signature);
    for (const KnownFailure* entry : entries) {
      if (!unexcused({signature}, {entry}, excuse.signatures).empty()) continue;
      const std::string pairing =
          fmt::format("{}\n{}\n{}", identity_of(*entry), fmt::join(entry->findings, " "), signature);
      is_accepted |= excuse.sized_by.insert(digest(pairing)).second;
    }
    u64& limit = excuse.limits[signature];
    if (is_accepted) limit = last.extents.contains(signature) ? last.extents.at(signature) : extent;
    if (extent > limit) grown.insert(signature);
    if (counts_elements(result) && !tonight.track.is_flaky) limit = std::min(limit, extent);
  }
  return grown;
}

int exit_code_without_history(std::span<const Result> results, const NightlyConfig& config) {
  std::vector<Result> counted;
  for (const Result& result : results) {
    const Signatures signatures = signatures_of(result);
    if (result.verdict != Verdict::Undecided &&
        !unexcused(signatures, entries_about(result, config), signatures).empty())
      counted.push_back({.verdict = result.verdict});
  }
  return exit_code(counted);
}

}  // namespace lanediff
