#pragma once

#include "isa/registers.h"

namespace lanediff {

// The four SGPRs that describe a buffer (Vega 7nm, section 8.1.8).
struct BufferResource {
  BufferResource(const Registers& registers, Reg first)
      : BufferResource(registers.pair(first), registers.scalars[first + 2], registers.scalars[first + 3]) {}

  u64 base;
  u32 stride;
  bool is_swizzled;
  u32 records;
  u32 index_stride;
  bool adds_lane_id;
  // The channel selects and the format, for formatted accesses.
  u32 format_word;

 private:
  BufferResource(u64 low, u32 count, u32 high)
      : base(low & low_bits(48)),
        stride(bits(low, 61, 48)),
        is_swizzled(bit(low, 63)),
        records(count),
        index_stride(8U << bits(high, 22, 21)),
        adds_lane_id(bit(high, 23)),
        format_word(high) {}
};

}  // namespace lanediff
