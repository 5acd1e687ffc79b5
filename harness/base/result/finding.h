#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "result/wave_trace.h"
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
  CompilerCrash,
  MemoryOrder,
};

// `check` and `run` have only one build. Both is for outputs that differ when nothing says which is right.
enum class Side : u8 { Only, Before, After, Both };

// What a faulty source must have for a correct compiler to make a fault of it.
enum class SourceFault : u8 {
  // No source can cause it.
  None,
  // Other values than the oracle's.
  Values,
  // Other values than the case expects, though they are what the IR means.
  Expectation,
  // A stray access, a trap or an endless loop.
  Ending,
  UndefinedBytes,
  Race,
  // A barrier with no release fence before it.
  BareBarrier,
  // A flag that is set with no release of LDS.
  RelaxedFlag,
  // Accesses that the reference has seen the source leave unordered.
  Unordered,
};

std::string_view name_of(FindingKind kind);
std::string_view name_of(Side side);

// The role of a branch between a finding's two instructions.
constexpr std::string_view kOnThePath = "via";

// One instruction in the story of a finding.
struct TraceStep {
  // How it takes part: stored, faults, from, skipped, after, at...
  std::string role;
  Location location;
  std::optional<u64> exec;
  std::string remark;
  // Which of the wave's instructions it is, and what its lane had or got, such as "s3=0x40".
  std::optional<u64> step;
  std::string value;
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

struct RunConditions;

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
  // How many are wrong, of a mismatch.
  std::optional<u64> elements;
  // For a rule about two instructions: what they clash over, who says so, and what would help.
  std::string register_name;
  std::string citation;
  std::string mend;
  std::vector<Detail> details;
  std::vector<TraceStep> trace;
  // Where on the emulator it shows.
  std::optional<WavePlace> wave;
  // How to repeat that run. No report holds it.
  std::shared_ptr<const RunConditions> conditions;
  // On its way to the result.
  std::shared_ptr<const WaveTrace> wave_trace;
  // From its rule's row.
  SourceFault source_fault = SourceFault::None;
  // Only the other build shows that this one is at fault.
  bool is_relative = false;

  // Whether a correct compiler makes this fault too, of a faulty kernel.
  bool may_be_the_kernels() const { return source_fault != SourceFault::None; }
  // Survives recompiling, so that two builds' findings can be matched.
  std::string signature() const;
};

}  // namespace lanediff
