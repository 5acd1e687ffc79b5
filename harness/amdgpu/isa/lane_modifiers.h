#pragma once

// What happens to whole registers before and after a row's lane function. Everything is inlined, so that it
// is compiled for the caller's instruction set.

#include "isa/float_math.h"
#include "isa/instruction.h"
#include "isa/lane_kernel.h"

namespace lanediff {

#define LANEDIFF_INLINE [[gnu::always_inline]] inline

LANEDIFF_INLINE void broadcast(Lanes* to, u64 value, unsigned dwords, unsigned wave_size = kMaxLanes) {
  const auto fill = [=](Lanes& lanes, u32 dword) {
    std::fill_n(lanes.begin(), kMaxLanes / 2, dword);
    if (wave_size == kMaxLanes) std::fill_n(lanes.begin() + kMaxLanes / 2, kMaxLanes / 2, dword);
  };
  fill(to[0], value);
  if (dwords > 1) fill(to[1], value >> 32);
}

// Each byte of a lane mask, as eight dwords of all ones or all zeros.
alignas(32) inline constexpr auto kSpreadBytes = [] {
  std::array<std::array<u32, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned i = 0; i < 8; ++i) table[byte][i] = bit(byte, i) ? ~0U : 0;
  }
  return table;
}();

// Copies the lanes in `mask`. The table keeps compilers from using masked stores, which are slow on Zen.
LANEDIFF_INLINE void merge(Lanes& to, const Lanes& from, u64 mask, unsigned wave_size = kMaxLanes) {
  using Eight [[gnu::vector_size(32), gnu::may_alias]] = u32;
  auto* kept = reinterpret_cast<Eight*>(to.data());
  const auto* taken = reinterpret_cast<const Eight*>(from.data());
  const auto merge_half = [&](unsigned first) {
    for (unsigned i = first; i < first + kMaxLanes / 16; ++i) {
      kept[i] ^=
          (kept[i] ^ taken[i]) & *reinterpret_cast<const Eight*>(kSpreadBytes[mask >> (8 * i) & 0xff].data());
    }
  };
  merge_half(0);
  if (wave_size == kMaxLanes) merge_half(kMaxLanes / 16);
}

// The same for a mask that is often full.
LANEDIFF_INLINE void copy_lanes(Lanes& to, const Lanes& from, u64 lanes) {
  if (lanes == ~u64{0}) {
    to = from;
  } else {
    merge(to, from, lanes, lanes >> 32 == 0 ? 32 : 64);
  }
}

// Moves each lane's DPP source into it.
LANEDIFF_INLINE void permute(Lanes* value, unsigned dwords, const Dpp& dpp, u64 exec) {
  for (unsigned i = 0; i < dwords; ++i) {
    const Lanes before = value[i];
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      value[i][lane] = dpp.has_source(lane, exec) ? before[dpp.source_lane[lane]] : 0;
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

// Whether `test` holds for any lane's dword without the sign of a float.
template <class Test>
LANEDIFF_INLINE bool any_magnitude(const Lanes& lanes, u32 sign, unsigned wave_size, Test test) {
  u32 found = 0;
  for (unsigned lane = 0; lane < wave_size; ++lane) found |= test(lanes[lane] & (sign - 1));
  return found != 0;
}

LANEDIFF_INLINE bool may_hold_nan(const Lanes* value, Type type, unsigned wave_size) {
  const u32 least = type == Type::F16 ? 0x7c01 : type == Type::F32 ? 0x7f800001 : 0x7ff00000;
  return any_magnitude(value[type == Type::F64 ? 1 : 0], type == Type::F16 ? 0x8000 : 0x80000000, wave_size,
                       [=](u32 magnitude) { return magnitude >= least; });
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
