#pragma once

#include <deque>

#include "emulator/run.h"
#include "isa/lane_routing.h"

namespace lanediff {

struct RecordedAccess {
  Access::Space space;
  MemoryOperation::Kind kind;
  u64 lanes;
  LaneAddresses addresses;
  unsigned bytes;
  RegisterRange data;
  // Lanes that load LDS which no wave has written.
  u64 unwritten_lanes = 0;
  bool reads_padding = false;
};

// One run of one block.
struct Moment {
  const DecodedBlock* block = nullptr;
  u64 exec = 0;
  // The step of the block's last instruction.
  u64 clock = 0;
  // These are of the block's last instruction.
  u64 lanes_used = 0;
  u64 lanes_written = 0;
  std::optional<LaneRouting> routing;
  std::vector<RecordedAccess> accesses;
};

// What one wave did up to a site, which is its last moment.
struct History {
  std::deque<Moment> moments;
  // A long history keeps only its end.
  bool is_complete = true;
  std::vector<PresetRegister> preset;
};

// Runs the dispatch again. `options` must be those of the run that `site` is from.
History record_history(const Dispatch& dispatch, RunOptions options, const Site& site);

}  // namespace lanediff
