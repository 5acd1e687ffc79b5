#pragma once

// Where RDNA 4 keeps a row of A, or a column of B, C or D (section 7.12.2). Line n starts in lane n, and
// every 16th lane after that holds a further share of it.

#include "isa/registers.h"

namespace lanediff {

struct SplitLine {
  struct Place {
    unsigned first_lane;
    unsigned item;
  };

  unsigned length;
  unsigned width;
  // How many neighbours lie in one lane of a wave of 32, before it is the other lane's turn.
  unsigned run;

  constexpr unsigned dwords_in_32_lanes() const { return length * width / 64; }

  // A wave of 64 moves the later registers to its upper lanes, unless there is only one.
  constexpr unsigned items_per_lane(unsigned wave_size) const {
    return length / (wave_size == kMaxLanes && dwords_in_32_lanes() > 1 ? 4 : 2);
  }

  constexpr Place place(unsigned index, unsigned wave_size) const {
    const unsigned item = index / (2 * run) * run + index % run;
    const unsigned items = items_per_lane(wave_size);
    return {16 * (index / run % 2) + (item < items ? 0 : 32), item < items ? item : item - items};
  }
};

}  // namespace lanediff
