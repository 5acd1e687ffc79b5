#pragma once

#include "judge/listing.h"
#include "result/result.h"

namespace lanediff {

// A build's code of one kernel, and the instructions of it that have run, sorted.
struct RanCode {
  const Listing& listing;
  const std::vector<u64>& executed;

  bool has_run(const Listing::BasicBlock& block) const;
};

// Whether the code is mostly the same, as it is after one patch to a compiler.
bool is_code_alike(const Listing& before, const Listing& after);

// The blocks that never ran, and that only AFTER has. Where it has none, those that it has lost.
std::vector<Stretch> unrun_changes(const RanCode& before, const RanCode& after);

}  // namespace lanediff
