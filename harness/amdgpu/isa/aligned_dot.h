#pragma once

// RDNA 3's sum of two products and an addend, which is also each step of a WMMA. The rule is the one that
// AMD's rocjitsu fitted to a gfx1100, and docs/emulator.md states it.

#include "isa/alignment.h"

namespace lanediff {

struct DotFactor {
  double value;
  double weight;

  // A bf16 denormal counts as zero.
  template <class Float>
  [[gnu::always_inline]] static DotFactor of(Float x) {
    constexpr double kSmallest = Float::power_of_two(1 - Float::kBias);
    const double value = std::is_same_v<Float, Half> ? x.value() : flushed_below(x.value(), kSmallest);
    return {value, weight_of(value, kSmallest)};
  }
};

// What a NaN among the factors gives, for a result of f32, f16 or bf16.
template <class Sum>
constexpr double kFactorNan =
    std::bit_cast<double>(u64{0xfff8} << 48 | (std::is_same_v<Sum, float>  ? u64{0xa3d} << 29
                                               : std::is_same_v<Sum, Half> ? u64{0x3d} << 42
                                                                           : u64{0x3d} << 45));

// The same whole number, unless the host rounds up or down to measure a result's sensitivity. It then moves
// by one.
[[gnu::always_inline]] inline double moved_by_host_rounding(double units) {
  return std::rint(units + 0.25) + std::rint(units - 0.25) - units;
}

// The sum before it is rounded.
template <class Sum>
[[gnu::always_inline]] inline double aligned_sum(DotFactor a0, DotFactor b0, DotFactor a1, DotFactor b1,
                                                 double c) {
  constexpr bool kIsHalf = std::is_same_v<Sum, Half>;
  if (!kIsHalf) c = flushed_below(c, FloatFormat<float>::kSmallestNormal);
  const double p0 = a0.value * b0.value;
  const double p1 = a1.value * b1.value;
  const double largest = std::max(std::max(binade(p0), binade(p1)),
                                  std::max(binade(c), kIsHalf ? FloatFormat<F16>::kSmallestNormal : 0));
  const double unit =
      std::max(std::max(a0.weight * b0.weight, a1.weight * b1.weight) * 0x1p-24, largest * 0x1p-26);
  // Units count in the addend's direction. A term that opposes it is negated in one's complement.
  const double signed_unit = std::copysign(unit, c);
  const double per_unit = std::copysign(inverse_of_power(unit), c);
  const auto units = [=](double term) {
    return std::trunc(term * per_unit) + std::min(std::copysign(1.0, term * per_unit), 0.0);
  };
  const double total = units(c) + units(p0) + units(p1);
  const double sum = moved_by_host_rounding(total) * signed_unit;

  const double plain = p0 + p1 + c;
  const bool has_nan_factor = std::isunordered(a0.value, b0.value) || std::isunordered(a1.value, b1.value);
  const double of_addend = std::isnan(c) && !std::isnan(p0 + p1) ? quieted(c) : kInvalid<double>;
  const double nan = has_nan_factor ? kFactorNan<Sum> : of_addend;
  return std::isnan(plain) ? nan : std::isinf(plain) ? plain : sum;
}

// The result as a double. A zero is always positive.
template <class Sum>
[[gnu::always_inline]] inline double aligned_dot(DotFactor a0, DotFactor b0, DotFactor a1, DotFactor b1,
                                                 double c) {
  const double sum = aligned_sum<Sum>(a0, b0, a1, b1, c);
  if constexpr (std::is_same_v<Sum, Half>) {
    const double half = Half::from(sum).value();
    return half == 0 ? 0.0 : half;
  } else {
    // Doubled, a sum just below the normal range still rounds to 24 bits.
    const bool is_tiny = std::fabs(static_cast<float>(2 * sum)) < 2 * FloatFormat<float>::kSmallestNormal;
    const u32 kept = std::is_same_v<Sum, BFloat16> ? 0xffff0000 : ~0U;
    return std::bit_cast<float>(bits_of(static_cast<float>(sum)) & (is_tiny ? 0 : kept));
  }
}

}  // namespace lanediff
