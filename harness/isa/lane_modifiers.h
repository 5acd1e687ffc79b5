#pragma once

// What happens to whole registers before and after a row's lane function. Everything is inlined, so that it
// is compiled for the caller's instruction set.

#include "isa/float_math.h"
#include "isa/instruction.h"
#include "isa/lane_kernel.h"

namespace lanediff {

#define LANEDIFF_INLINE [[gnu::always_inline]] inline

LANEDIFF_INLINE void broadcast(Lanes* to, u64 value, unsigned dwords) {
  to[0].fill(static_cast<u32>(value));
  if (dwords > 1) to[1].fill(static_cast<u32>(value >> 32));
}

// Copies the lanes in `mask`.
LANEDIFF_INLINE void merge(Lanes& __restrict to, const Lanes& __restrict from, u64 mask) {
  for (unsigned first = 0; first < kMaxLanes; first += kLaneGroup) {
    const u32 group = static_cast<u32>(mask >> first);
    for (unsigned i = 0; i < kLaneGroup; ++i) {
      const u32 take = -static_cast<u32>((group & kLaneBits[i]) != 0);
      to[first + i] ^= (to[first + i] ^ from[first + i]) & take;
    }
  }
}

struct BitSpan {
  unsigned offset;
  unsigned width;
};

constexpr BitSpan span_of(Part part) {
  const auto code = static_cast<unsigned>(part);
  if (part <= Part::Byte3) return {code * 8, 8};
  return part <= Part::Word1 ? BitSpan{(code - 4) * 16, 16} : BitSpan{0, 32};
}

LANEDIFF_INLINE void extract_part(Lanes& lanes, Part part, bool sign_extends) {
  const auto [offset, width] = span_of(part);
  if (width == 32) return;
  const u32 kept = sign_extends ? ~0U : static_cast<u32>(low_bits(width));
  for (u32& lane : lanes)
    lane = static_cast<u32>(static_cast<i32>(lane << (32 - offset - width)) >> (32 - width)) & kept;
}

LANEDIFF_INLINE void place_part(Lanes& lanes, const Lanes& old, const ResultModifiers& modifiers) {
  const auto [offset, width] = span_of(modifiers.part);
  if (width == 32) return;
  extract_part(lanes, width == 8 ? Part::Byte0 : Part::Word0,
               modifiers.rest == ResultModifiers::Rest::SignExtend);
  const u32 kept =
      modifiers.rest == ResultModifiers::Rest::Keep ? ~static_cast<u32>(low_bits(width) << offset) : 0;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) lanes[lane] = lanes[lane] << offset | (old[lane] & kept);
}

LANEDIFF_INLINE void apply_abs_and_neg(Lanes* value, OperandType type, const SourceModifiers& modifiers) {
  if (!modifiers.abs && !modifiers.neg) return;
  const u32 sign = type.is_16_bit() ? 0x8000 : 0x80000000;
  const u32 kept = modifiers.abs ? ~sign : ~0U;
  const u32 flipped = modifiers.neg ? sign : 0;
  for (u32& lane : value[type.type == Type::F64 ? 1 : 0]) lane = (lane & kept) ^ flipped;
}

LANEDIFF_INLINE void widen_halves(Lanes& lanes) {
  for (u32& lane : lanes) lane = std::bit_cast<u32>(static_cast<float>(LaneValue<Half>::read(&lane).value()));
}

LANEDIFF_INLINE void flush_denormals(Lanes* value, Type type) {
  const u32 exponent = type == Type::F16 ? 0x7c00 : type == Type::F32 ? 0x7f800000 : 0x7ff00000;
  const u32 sign = type == Type::F16 ? 0x8000 : 0x80000000;
  Lanes& top = value[type == Type::F64 ? 1 : 0];
  if (type == Type::F64) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) value[0][lane] &= (top[lane] & exponent) == 0 ? 0 : ~0U;
  }
  for (u32& lane : top) lane &= (lane & exponent) == 0 ? sign : ~0U;
}

// Replaces each lane's float by `change` of it.
template <class Change>
inline void change_floats(Lanes* value, Type type, Change change) {
  const auto each_lane = [&]<class T>(LaneValue<T>) {
    for (u32& lane : value[0])
      LaneValue<T>::write(&lane, static_cast<HostFloat<T>>(change(LaneValue<T>::read(&lane))));
  };
  if (type == Type::F16) each_lane(LaneValue<F16>{});
  if (type == Type::F32) each_lane(LaneValue<float>{});
  if (type == Type::F64) each_lane(LaneValue<double>{});
}

}  // namespace lanediff
