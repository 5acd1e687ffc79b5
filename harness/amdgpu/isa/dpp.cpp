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
    case 0x150: return row + amount;                                         // row_newbcast, row_share
    case 0x160: return lane ^ amount;                                        // row_xmask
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

Dpp make_dpp8(u32 selects) {
  Dpp dpp{.writable_lanes = ~u64{0}, .reads_zero = true};
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    dpp.source_lane[lane] = static_cast<u8>((lane & ~7U) + (selects >> (lane % 8 * 3) & 7));
  return dpp;
}

Dpp permutation_of(const Registers& registers, const Instruction& instruction) {
  const Routing routing = instruction.opcode->routing;
  if (routing == Routing::OtherHalf) {
    // A wave of 32 has no other half, and nothing happens.
    Dpp dpp{.writable_lanes = registers.wave_size == kMaxLanes ? ~u64{0} : 0, .fetches_inactive = true};
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      dpp.source_lane[lane] = (lane ^ 32) % registers.wave_size;
    return dpp;
  }
  const Operand& first = instruction.sources[1];
  const Lanes* own_selects = first.kind == Operand::Kind::Vector ? &registers.vector(first.reg) : nullptr;
  const u64 selects = instruction.sources[1].uniform(registers) | instruction.sources[2].uniform(registers)
                                                                      << 32;
  Dpp dpp{.writable_lanes = ~u64{0},
          .reads_zero = bit(instruction.immediate, 1),
          .fetches_inactive = bit(instruction.immediate, 0)};
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    const unsigned row = (lane & ~15U) ^ (routing == Routing::OtherRow ? 16 : 0);
    dpp.source_lane[lane] = static_cast<u8>(
        row + ((own_selects != nullptr ? (*own_selects)[lane] : selects >> (lane % 16 * 4)) & 15));
  }
  return dpp;
}

u64 Dpp::lanes_read(u64 exec) const {
  u64 read = exec;
  for (const unsigned lane : LanesOf(fetches_inactive ? exec : 0)) {
    if (source_lane[lane] != kNoLane) read |= lane_bit(source_lane[lane]);
  }
  return read;
}

u64 Dpp::lanes_written(u64 exec) const {
  if (reads_zero) return exec & writable_lanes;
  u64 written = 0;
  for (const unsigned lane : LanesOf(exec & writable_lanes)) {
    if (has_source(lane, exec)) written |= lane_bit(lane);
  }
  return written;
}

}  // namespace lanediff
