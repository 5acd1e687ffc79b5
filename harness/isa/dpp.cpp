#include "isa/dpp.h"

#include "support/error.h"

namespace lanediff {
namespace {

unsigned source_lane(unsigned control, unsigned lane) {
  const unsigned row = lane & ~15U;
  const unsigned column = lane & 15;
  const unsigned amount = control & 15;
  if (control <= 0xff) return (lane & ~3U) + (control >> (lane % 4 * 2) & 3);
  switch (control & ~15U) {
    case 0x100: return column + amount < 16 ? lane + amount : Dpp::kNoLane;  // row_shl
    case 0x110: return column >= amount ? lane - amount : Dpp::kNoLane;      // row_shr
    case 0x120: return row + (column - amount) % 16;                         // row_ror
    case 0x150: return row + amount;                                         // row_newbcast
    default: break;
  }
  switch (control) {
    case 0x130: return lane < 63 ? lane + 1 : Dpp::kNoLane;  // wave_shl
    case 0x134: return (lane + 1) % 64;                      // wave_rol
    case 0x138: return lane > 0 ? lane - 1 : Dpp::kNoLane;   // wave_shr
    case 0x13c: return (lane + 63) % 64;                     // wave_ror
    case 0x140: return lane ^ 15;                            // row_mirror
    case 0x141: return lane ^ 7;                             // row_half_mirror
    case 0x142: return row > 0 ? row - 1 : Dpp::kNoLane;     // row_bcast:15
    case 0x143: return lane > 31 ? 31 : Dpp::kNoLane;        // row_bcast:31
    default: throw Unsupported("its DPP control is reserved");
  }
}

}  // namespace

Dpp make_dpp(unsigned control, unsigned row_mask, unsigned bank_mask, bool bound_control) {
  Dpp dpp{.reads_zero = bound_control};
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    dpp.source_lane[lane] = static_cast<u8>(source_lane(control, lane));
    if (bit(row_mask, lane / 16) && bit(bank_mask, lane / 4 % 4)) dpp.writable_lanes |= lane_bit(lane);
  }
  return dpp;
}

}  // namespace lanediff
