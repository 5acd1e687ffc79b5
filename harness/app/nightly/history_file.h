#pragma once

#include <map>

#include "nightly/database.h"
#include "result/report.h"

namespace lanediff {

// What makes results of different nights the same test.
struct TestKey {
  std::string job;
  std::string device;
  // In its normal form, so that a suite can be spelled another way.
  std::string case_file;
  std::string target;
  // Empty for a case file, and for what concerns a whole kernel file.
  std::string kernel;
  // Tells apart those that are otherwise alike.
  u64 twin = 0;

  auto operator<=>(const TestKey&) const = default;
};

using Signatures = std::set<std::string>;
// How many findings, or wrong elements, each signature has.
using Extents = std::map<std::string, u64>;

// What the entries on the list of known failures that name no findings stand for, in one test.
struct Excuse {
  // Also the name of the verdict that they came with.
  Signatures signatures;
  // Those that have met the test.
  std::set<std::string> entries;
  // For any entry: how large each signature may be, and a digest of each entry with each signature that it
  // has excused.
  Extents limits;
  std::set<std::string> sized_by;
};

// A test as its last night left it.
struct TestState {
  u64 night = 0;
  Verdict verdict = Verdict::Undecided;
  Signatures signatures;
  Extents extents;
  Excuse excuse;
  bool was_ever_decided = false;
  Track track;
};

struct Past {
  // The last ones, oldest first.
  std::vector<NightTotals> nights;
  std::map<TestKey, TestState> tests;
};

// The history of a nightly job. A night is added whole or not at all. Throws InputError.
class HistoryFile {
 public:
  explicit HistoryFile(const fs::path& file);

  Past read() const;
  void add_night(const NightTotals& totals, std::span<const TestKey> keys,
                 std::span<const TestState> states) const;

 private:
  Database database_;
};

}  // namespace lanediff
