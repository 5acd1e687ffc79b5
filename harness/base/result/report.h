#pragma once

#include "result/result.h"

// All that one run has to tell, as plain data.
namespace lanediff {

// Which part of a run some results are.
struct Shard {
  // From 1.
  u32 index = 1;
  u32 count = 1;
  // The same in all shards of one run.
  std::string plan;
  // For each result, its case's place in the whole run.
  std::vector<u64> places;

  bool takes(u64 task) const { return task % count == index - 1; }
};

// What a result means, given the nights before it and the list of known failures.
enum class Standing : u8 { New, Mended, Failing, KnownPasses, Known, Undecided, Passing };

constexpr std::string_view name_of(Standing standing) {
  return std::array{"new", "mended", "failing", "known-passes", "known", "undecided", "passing"}.at(
      static_cast<size_t>(standing));
}

// What bisecting and reducing a failure gave.
struct Investigation {
  std::string culprit;
  std::string reduced_case;
  // How the culprit was found, or why something is missing.
  std::string account;

  bool was_made() const { return !culprit.empty() || !reduced_case.empty() || !account.empty(); }
};

// One result's history.
struct Track {
  Standing standing = Standing::Passing;
  bool is_flaky = false;
  // The night on which it came to stand so.
  u64 since = 0;
  // A letter a night, tonight's last: . is good, X a fault, E an error and ? undecided.
  std::string recent;
  // The reason on the list of known failures, or why that list does not excuse it.
  std::string remark;
  Investigation investigation;

  bool fails_the_night() const { return standing == Standing::New || standing == Standing::Failing; }
};

struct NightTotals {
  u64 number = 0;
  // In UTC, as ISO 8601 writes it.
  std::string started;
  int exit_code = 0;
  std::array<u64, kVerdicts.size()> verdicts{};
};

struct Night {
  // The last nights, tonight's last.
  std::vector<NightTotals> trend;
  // One for each result.
  std::vector<Track> tracks;
  // What the last night judged, and this one did not.
  std::vector<std::string> gone;
  std::vector<std::string> remarks;

  const NightTotals& tonight() const { return trend.back(); }
};

struct Report {
  std::vector<Result> results;
  std::optional<Shard> shard;
  std::optional<Night> night;
  // As a night's. Empty where an older release wrote the results.
  std::string started;
};

// The time now, in that form.
std::string utc_now();

// The value, up to `last`, that name_of gives this name.
template <class Enum>
std::optional<Enum> enum_named(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return {};
}

inline bool is_good(Verdict verdict) { return verdict == Verdict::Pass || verdict == Verdict::Fixed; }
inline bool is_fault(Verdict verdict) {
  return verdict == Verdict::Regressed || verdict == Verdict::Wrong || verdict == Verdict::Differs;
}

}  // namespace lanediff
