#pragma once

// Only a failing case pays for these: each runs the dispatch again, on one thread, with `options` as they
// were in the run that failed.

#include "emulator/run.h"
#include "explain/last_writers.h"

namespace lanediff {

struct Story {
  // In the wave that the chain is from.
  u64 lanes = 0;
  // Says which lane, wave and workgroup the chain follows.
  std::string lane;
  Chain chain;
  std::optional<WavePlace> place;
};

struct StoreStory : Story {
  // The first of the wrong elements that the run stored, or that a lane would have stored had it been on.
  u64 element = 0;
  bool was_stored = true;
};

// `is_wrong` has a flag for each element of the buffer. Nothing if no store came near a wrong one.
std::optional<StoreStory> explain_elements(const Dispatch& dispatch, const RunOptions& options, size_t buffer,
                                           const std::vector<bool>& is_wrong);

// Follows the address of an access that is out of bounds.
Story explain_fault(const Dispatch& dispatch, const RunOptions& options, const Stop& stop);

}  // namespace lanediff
