#pragma once

#include "emulator/program.h"

namespace lanediff {

// What becomes of one register's value in all but the last instruction of a block.
struct Dependents {
  struct Result {
    Reg reg;
    // Each lane depends on that lane alone. Otherwise the value has passed through a scalar.
    bool is_lane_wise;
  };

  Dependents(const DecodedBlock& block, Reg source);

  // It reaches something other than plain arithmetic, and nothing else here holds.
  bool escapes = false;
  std::vector<Result> results;
};

}  // namespace lanediff
