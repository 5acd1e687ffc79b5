#pragma once

#include <array>
#include <memory>

#include "reference/machine/values/scalar.h"

namespace lanediff::reference {

constexpr unsigned kMaxLanes = 64;
using LaneMask = u64;

constexpr LaneMask mask_of(unsigned lane) { return LaneMask{1} << lane; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }

// The lanes of a mask, for a range-based loop.
struct Each {
  LaneMask lanes;

  Each begin() const { return *this; }
  static Each end() { return {0}; }
  unsigned operator*() const { return first_lane(lanes); }
  void operator++() { lanes &= lanes - 1; }
  bool operator==(const Each&) const = default;
};

using LaneValues = std::array<u64, kMaxLanes>;
using Errors = std::array<double, kMaxLanes>;

// A loop that tests or builds a mask through this table vectorises.
inline constexpr LaneValues kLaneMasks = [] {
  LaneValues masks{};
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) masks[lane] = mask_of(lane);
  return masks;
}();

// How many lanes such a loop must cover.
constexpr unsigned span_of(LaneMask lanes) { return lanes >> 32 == 0 ? 32 : 64; }

// One scalar for each lane of a wave. Lanes that are off may hold anything.
struct Register {
  // All lanes have values[0].
  bool is_uniform = true;
  LaneMask poisoned = 0;
  // Wholly undef.
  LaneMask blank = 0;
  // Their doubts are in `records`, but for those that are `near`.
  LaneMask doubtful = 0;
  // Approximate floats of `format`, with their bounds in `errors`.
  LaneMask near = 0;
  LaneMask plain_products = 0;
  // The lanes whose values `merge` must keep.
  LaneMask held = 0;
  Format format = Format::None;
  std::unique_ptr<std::array<Scalar, kMaxLanes>> records;
  std::unique_ptr<Errors> errors;
  alignas(32) LaneValues values;

  Register() { values[0] = 0; }

  LaneMask troubled() const { return poisoned | blank | doubtful; }
  // Picks a lane's place in `values`.
  unsigned index_mask() const { return is_uniform ? 0 : kMaxLanes - 1; }
  u64 value(unsigned lane) const { return values[lane & index_mask()]; }

  // A value for each lane. `spare` holds them if they are uniform.
  const u64* spread(LaneValues& spare) const {
    if (is_uniform) spare.fill(values[0]);
    return is_uniform ? spare.data() : values.data();
  }
  Errors& room_for_errors() { return *(errors ? errors : errors = std::make_unique<Errors>()); }

  Scalar get(unsigned lane) const {
    if (!bit(troubled(), lane)) return {value(lane)};
    if (bit(near, lane)) {
      return {.bits = value(lane),
              .error = (*errors)[lane],
              .doubts = kApproximate,
              .format = format,
              .is_plain_product = bit(plain_products, lane)};
    }
    return bit(doubtful, lane) ? (*records)[lane] : bit(poisoned, lane) ? Scalar::poison() : Scalar::undef();
  }

  // Begins a new value, whose lanes are then set one by one.
  void start(bool uniform = false) {
    is_uniform = uniform;
    poisoned = blank = doubtful = near = plain_products = 0;
  }

  // Once for each lane, after `start`.
  void set(unsigned lane, const Scalar& scalar) {
    values[lane] = scalar.bits;
    if (scalar.doubts != 0) add_doubts(mask_of(lane), scalar);
  }

  void fill(const Scalar& scalar, LaneMask lanes) {
    start(true);
    values[0] = scalar.bits;
    if (scalar.doubts != 0) add_doubts(lanes, scalar);
  }

  // Takes `lanes` from another register, and keeps the rest.
  void merge(const Register& from, LaneMask lanes) {
    const bool is_plain = from.is_uniform && (held & ~lanes) == 0 && (from.doubtful & lanes) == 0;
    if (!is_plain) return merge_lanes(from, lanes);
    // Most of unoptimised IR only moves such values about.
    held = lanes & ~(from.poisoned | from.blank);
    is_uniform = true;
    values[0] = from.values[0];
    merge_masks(from, lanes);
  }
  // Those of `among` that have this value.
  LaneMask lanes_with(u64 wanted, LaneMask among) const;
  // Whether these lanes are free of doubt, and alike.
  bool is_alike_in(LaneMask lanes) const;

 private:
  void add_doubts(LaneMask lanes, const Scalar& scalar);
  void merge_lanes(const Register& from, LaneMask lanes);
  void merge_masks(const Register& from, LaneMask lanes) {
    poisoned = (poisoned & ~lanes) | (from.poisoned & lanes);
    blank = (blank & ~lanes) | (from.blank & lanes);
    doubtful = (doubtful & ~lanes) | (from.doubtful & lanes);
    near = (near & ~lanes) | (from.near & lanes);
    plain_products = (plain_products & ~lanes) | (from.plain_products & lanes);
  }
};

}  // namespace lanediff::reference
