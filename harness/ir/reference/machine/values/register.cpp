#include "reference/machine/values/register.h"

#include <algorithm>

#include "support/simd.h"

namespace lanediff::reference {
namespace {

using Four [[gnu::vector_size(32), gnu::may_alias]] = u64;

// Four lanes of a mask, as words of all ones or all zeros.
alignas(32) constexpr auto kSpreadNibbles = [] {
  std::array<std::array<u64, 4>, 16> table{};
  for (unsigned nibble = 0; nibble < table.size(); ++nibble) {
    for (unsigned i = 0; i < 4; ++i) table[nibble][i] = bit(nibble, i) ? kAllBits : 0;
  }
  return table;
}();

// `stride` is 0 for a uniform source.
[[gnu::always_inline]] inline void blend_lanes(u64* __restrict to, const u64* __restrict from,
                                               unsigned stride, LaneMask lanes) {
  const Four only = Four{} + *from;
  const Four* taken = stride == 0 ? &only : reinterpret_cast<const Four*>(from);
  for (Four* kept = reinterpret_cast<Four*>(to); lanes != 0; lanes >>= 32) {
    for (unsigned i = 0; i < 8; ++i, ++kept, taken += stride)
      *kept ^= (*kept ^ *taken) & *reinterpret_cast<const Four*>(kSpreadNibbles[lanes >> 4 * i & 15].data());
  }
}

[[gnu::always_inline]] inline void copy_lanes(void* __restrict to, const void* __restrict from,
                                              LaneMask lanes) {
  constexpr size_t kHalf = sizeof(LaneValues) / 2;
  std::memcpy(to, from, kHalf);
  if (span_of(lanes) == kMaxLanes)
    std::memcpy(static_cast<u8*>(to) + kHalf, static_cast<const u8*>(from) + kHalf, kHalf);
}

[[gnu::always_inline]] inline LaneMask find_lanes(const u64* values, u64 wanted) {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) lanes |= kLaneMasks[lane] & -u64{values[lane] == wanted};
  return lanes;
}

void blend(u64* to, const u64* from, unsigned stride, LaneMask lanes) {
  static const auto best = SimdVersions<blend_lanes>::best();
  best(to, from, stride, lanes);
}

void copy(void* to, const void* from, LaneMask lanes) {
  static const auto best = SimdVersions<copy_lanes>::best();
  best(to, from, lanes);
}

}  // namespace

void Register::add_doubts(LaneMask lanes, const Scalar& scalar) {
  if (scalar.is_poison()) {
    poisoned |= lanes;
  } else if (scalar.doubts == kUndef && scalar.unknown == kAllBits) {
    blank |= lanes;
  } else if (scalar.doubts == kApproximate && (near == 0 || format == scalar.format)) {
    format = scalar.format;
    doubtful |= lanes;
    near |= lanes;
    if (scalar.is_plain_product) plain_products |= lanes;
    Errors& bounds = room_for_errors();
    for (const unsigned lane : Each{lanes}) bounds[lane] = scalar.error;
  } else {
    if (!records) records = std::make_unique<std::array<Scalar, kMaxLanes>>();
    doubtful |= lanes;
    for (const unsigned lane : Each{lanes}) (*records)[lane] = scalar;
  }
}

void Register::merge_lanes(const Register& from, LaneMask lanes) {
  if (&from == this) return;
  const LaneMask valued = lanes & ~(from.poisoned | from.blank);
  const LaneMask others = held & ~lanes;
  held = others | valued;
  if (valued != 0 && others == 0) {
    is_uniform = from.is_uniform;
    if (is_uniform) {
      values[0] = from.values[0];
    } else {
      copy(values.data(), from.values.data(), valued);
    }
  } else if (valued != 0 && !(is_uniform && from.is_uniform && values[0] == from.values[0])) {
    if (is_uniform) values.fill(u64{values[0]});
    is_uniform = false;
    blend(values.data(), from.values.data(), from.is_uniform ? 0 : 1, valued);
  }
  const LaneMask near_before = near & ~lanes;
  merge_masks(from, lanes);
  if ((from.doubtful & lanes) == 0) return;
  if (const LaneMask taken = from.near & lanes; taken != 0 && near_before == 0) {
    format = from.format;
    copy(room_for_errors().data(), from.errors->data(), taken);
  } else if (taken != 0 && format == from.format) {
    for (const unsigned lane : Each{taken}) (*errors)[lane] = (*from.errors)[lane];
  } else {
    near = near_before;
  }
  const LaneMask recorded = doubtful & lanes & ~near;
  if (recorded != 0 && !records) records = std::make_unique<std::array<Scalar, kMaxLanes>>();
  for (const unsigned lane : Each{recorded}) (*records)[lane] = from.get(lane);
}

LaneMask Register::lanes_with(u64 wanted, LaneMask among) const {
  static const auto find = SimdVersions<find_lanes>::best();
  if (is_uniform) return values[0] == wanted ? among : 0;
  return find(values.data(), wanted) & among;
}

bool Register::is_alike_in(LaneMask lanes) const {
  if ((troubled() & lanes) != 0) return false;
  if (is_uniform) return true;
  const u64 first = values[first_lane(lanes)];
  return values[std::bit_width(lanes) - 1] == first && lanes_with(first, lanes) == lanes;
}

}  // namespace lanediff::reference
