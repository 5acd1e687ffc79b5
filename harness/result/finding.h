#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace lanediff {

enum class FindingKind : u8 {
  Mismatch,
  UndefinedLane,
  MissingWait,
  XnackReplay,
  Hazard,
  OutOfBounds,
  Race,
  Hang,
  CompilerCrash
};

// `check` and `run` have only one build. Both is for outputs that differ when nothing says which is right.
enum class Side : u8 { Only, Before, After, Both };

std::string_view name_of(FindingKind kind);
std::string_view name_of(Side side);

struct Location {
  // Empty in the kernel itself.
  std::string function;
  // From the start of the function.
  u64 pc = 0;
  std::string instruction;
  // "file:line", where there is debug info.
  std::optional<std::string> source;
};

// One instruction in the story of a finding.
struct TraceStep {
  // How it takes part: stored, faults, from, skipped, after, at...
  std::string role;
  Location location;
  std::optional<u64> exec;
  std::string remark;
};

struct Detail {
  std::string label;
  std::string text;
};

// The first elements in which two contents of a buffer differ.
struct ValueTable {
  struct Row {
    u64 element = 0;
    std::string wanted;
    std::string found;
  };

  // Such as "expected" and "found", or "before" and "after".
  std::string wanted_label;
  std::string found_label;
  std::vector<Row> rows;
};

struct Finding {
  FindingKind kind = FindingKind::Mismatch;
  Side side = Side::Only;
  std::string rule;
  // The buffer that it concerns, if any.
  std::string argument;
  std::string message;
  // In the first wave where it shows.
  u64 lanes = 0;
  unsigned wave_size = 64;
  std::optional<Location> location;
  std::optional<ValueTable> values;
  // For a rule about two instructions: what they clash over, who says so, and what would help.
  std::string register_name;
  std::string citation;
  std::string mend;
  std::vector<Detail> details;
  std::vector<TraceStep> trace;
  // Set by a rule that is unlike the rest of its kind.
  std::optional<bool> kernel_can_cause;

  // Whether a correct compiler makes this fault too, of a faulty kernel.
  bool may_be_the_kernels() const;
  // Survives recompiling, so that two builds' findings can be matched.
  std::string signature() const;
};

}  // namespace lanediff
