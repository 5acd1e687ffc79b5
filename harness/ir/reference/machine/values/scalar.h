#pragma once

// One lane's value of at most 64 bits, with all that is in doubt about it.

#include "support/bytes.h"
#include "support/small_floats.h"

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

inline double to_double(Format format, u64 bits) {
  switch (format) {
    case Format::Half: return Half{static_cast<u16>(bits)}.value();
    case Format::BFloat: return BFloat16{static_cast<u16>(bits)}.value();
    case Format::Float: return std::bit_cast<float>(static_cast<u32>(bits));
    default: return std::bit_cast<double>(bits);
  }
}

// To the nearest, ties to even.
inline u64 from_double(Format format, double value) {
  switch (format) {
    case Format::Half: return Half::from(value).bits;
    case Format::BFloat: return BFloat16::from(value).bits;
    case Format::Float: return std::bit_cast<u32>(static_cast<float>(value));
    default: return std::bit_cast<u64>(value);
  }
}

inline double rounded(Format format, double value) { return to_double(format, from_double(format, value)); }

inline double least_normal(Format format) {
  return format == Format::Double ? 0x1p-1022 : format == Format::Half ? 0x1p-14 : 0x1p-126;
}

// At least the distance from `value` to either neighbour.
inline double last_place(Format format, double value) {
  return std::max(std::fabs(value), least_normal(format)) * Half::power_of_two(-i64{mantissa_bits(format)});
}

inline Scalar Scalar::as_bits() const {
  if (doubts != kApproximate) return *this;
  const double value = to_double(format, bits);
  const u64 sign = sign_bit(format);
  if (std::isnan(value)) return partly(bits, sign | low_bits(mantissa_bits(format)), kUnsettled);
  if (std::isinf(value)) return {bits};
  const double magnitude = std::fabs(value);
  const u64 highest = from_double(format, magnitude + error);
  if (magnitude <= error) return partly(bits, sign | low_bits(std::bit_width(highest)), kUnsettled);
  return partly(bits, low_bits(std::bit_width(highest ^ from_double(format, magnitude - error))), kUnsettled);
}

// What a float may be: within `error` of `value`.
struct Interval {
  double value = 0;
  double error = 0;
  // A zero may have either sign.
  bool is_loose = false;
};

// For a value that is neither exact nor an approximate float of that format.
Interval interval_of_bits(const Scalar& scalar, Format format);

// The error is infinite where nothing bounds it.
inline Interval interval_of(const Scalar& scalar, Format format) {
  if (scalar.doubts == 0) return {to_double(format, scalar.bits)};
  if (scalar.doubts == kApproximate && scalar.format == format)
    return {to_double(format, scalar.bits), scalar.error, true};
  return interval_of_bits(scalar, format);
}

// A value that may be either of two.
Scalar either(const Scalar& chosen, const Scalar& other, Format format, Doubts cause);

}  // namespace lanediff::reference
