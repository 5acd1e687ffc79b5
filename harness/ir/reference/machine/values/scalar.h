#pragma once

// One lane's value of at most 64 bits, with all that is in doubt about it.

#include "support/bytes.h"

namespace lanediff::reference {

enum class Format : u8 { None, Half, BFloat, Float, Double };

using Doubts = u8;
constexpr Doubts kPoison = 1;
constexpr Doubts kUndef = 2;
// Unknown but harmless, as a frozen poison is.
constexpr Doubts kArbitrary = 4;
// Defined, but correct builds may differ.
constexpr Doubts kUnsettled = 8;
// An address that each build chooses for itself. It still leads to its object.
constexpr Doubts kAddress = 16;
// A float near `bits`. It never comes with another doubt.
constexpr Doubts kApproximate = 32;
constexpr Doubts kUndefined = kPoison | kUndef | kArbitrary;

constexpr u64 kAllBits = ~u64{0};

struct Scalar {
  // Zero above the value's width. Where bits are unknown, they are one choice that a build may make.
  u64 bits = 0;
  u64 unknown = 0;
  // For an approximate float, how far off it may be. With 0, only a zero's sign or a NaN's bits are open.
  double error = 0;
  Doubts doubts = 0;
  Format format = Format::None;
  // Its error is only the rounding that contraction with a sum may skip.
  bool is_plain_product = false;

  static constexpr Scalar poison() { return {.unknown = kAllBits, .doubts = kPoison}; }
  static constexpr Scalar undef() { return {.unknown = kAllBits, .doubts = kUndef}; }
  static constexpr Scalar approximate(u64 bits, Format format, double error) {
    return {.bits = bits, .error = error, .doubts = kApproximate, .format = format};
  }
  // Certain, if no bit is unknown.
  static constexpr Scalar partly(u64 bits, u64 unknown, Doubts doubts) {
    if ((doubts & kPoison) != 0) return poison();
    return unknown == 0 || doubts == 0 ? Scalar{bits}
                                       : Scalar{.bits = bits, .unknown = unknown, .doubts = doubts};
  }

  bool is_poison() const { return (doubts & kPoison) != 0; }
  // The same value as an integer, so that an approximation becomes unknown bits.
  Scalar as_bits() const;
};

constexpr unsigned width_of(Format format) {
  return format == Format::Double ? 64 : format == Format::Float ? 32 : 16;
}

constexpr unsigned mantissa_bits(Format format) {
  return format == Format::Double ? 52 : format == Format::Float ? 23 : format == Format::Half ? 10 : 7;
}

constexpr u64 sign_bit(Format format) { return u64{1} << (width_of(format) - 1); }

double to_double(Format format, u64 bits);
// To the nearest, ties to even.
u64 from_double(Format format, double value);
inline double rounded(Format format, double value) { return to_double(format, from_double(format, value)); }
double least_normal(Format format);
// At least the distance from `value` to either neighbour.
double last_place(Format format, double value);

// What a float may be: within `error` of `value`.
struct Interval {
  double value = 0;
  double error = 0;
  // A zero may have either sign.
  bool is_loose = false;
};

// The error is infinite where nothing bounds it.
Interval interval_of(const Scalar& scalar, Format format);

// A value that may be either of two.
Scalar either(const Scalar& chosen, const Scalar& other, Format format, Doubts cause);

}  // namespace lanediff::reference
