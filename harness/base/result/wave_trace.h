#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/bytes.h"

// One wave's instructions as they ran, as plain data.
namespace lanediff {

struct Location {
  // Empty in the kernel itself.
  std::string function;
  // From the start of the function.
  u64 pc = 0;
  std::string instruction;
  // "file:line", where there is debug info.
  std::optional<std::string> source;

  bool operator==(const Location&) const = default;
};

struct WavePlace {
  // Counted along x first, then y, then z.
  u64 workgroup = 0;
  unsigned wave = 0;
  unsigned lane = 0;
  // The wave's instructions are counted from 1.
  std::optional<u64> step;
};

struct RegisterValue {
  std::string name;
  // One for a scalar register, and one for each lane of a vector register.
  std::vector<u32> words;
  // Where the chosen lane reads another lane of it.
  std::optional<unsigned> source_lane;
};

// Of the chosen lane, or of the wave if it is scalar.
struct TracedAccess {
  // load, store or atomic.
  std::string kind;
  // A buffer's name, or else kernarg, lds, scratch or global.
  std::string memory;
  u64 offset = 0;
  unsigned bytes = 0;
};

struct WaveStep {
  u64 number = 0;
  Location location;
  // Before it runs.
  u64 exec = 0;
  std::vector<RegisterValue> reads;
  std::vector<RegisterValue> writes;
  std::vector<TracedAccess> accesses;
};

// The steps around a finding. Their reads have no words, which follow from `registers` and the writes.
struct WaveTrace {
  // Those that any step touches, before the first.
  std::vector<RegisterValue> registers;
  std::vector<WaveStep> steps;
};

}  // namespace lanediff
