#pragma once

// Finds where one wave's writes and later reads are ordered by `seq_cst` alone. A release and an acquire let
// a read pass an earlier write.

#include <unordered_set>

#include "reference/machine/region.h"

namespace lanediff::reference {

class SequentialOrder {
 public:
  struct Place {
    const Region* region;
    u64 offset;

    bool operator==(const Place&) const = default;
  };

  struct Pair {
    unsigned lane;
    Place write;
    Place read;
    bool has_device_scope;
    bool updates;
  };

  // For atomics on global memory.
  void note_write(const Op& op, Place place, LaneMask lanes);
  void note_read(const Op& op, Place place, LaneMask lanes);
  void note_fence(const Op& op, LaneMask lanes);

  std::vector<Pair> pairs;

 private:
  struct Write {
    Place place;
    // Those that have made no ordered read since.
    LaneMask lanes;
    const Op* op;
    const Op* fence = nullptr;
    // What they have read with no order.
    std::vector<Place> passed;
  };

  // A later write to a place may be another one in another schedule, so only the first counts.
  std::unordered_set<u64> written_;
  std::vector<Write> writes_;
};

}  // namespace lanediff::reference
