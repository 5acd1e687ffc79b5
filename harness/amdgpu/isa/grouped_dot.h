#pragma once

// RDNA 4's sum of products and an addend, which is also each step of a WMMA. Products are summed in groups
// before they meet the addend. The rule is the one that AMD's rocjitsu fitted to a gfx1201, and
// docs/emulator.md states it.

#include "isa/aligned_dot.h"
#include "isa/narrow_float.h"

namespace lanediff {

// Every denormal counts.
template <class Float>
[[gnu::always_inline]] inline DotFactor unflushed_factor(Float x) {
  return {x.value(), weight_of(x.value(), Float::power_of_two(1 - Float::kBias))};
}

template <NarrowFloat Format>
[[gnu::always_inline]] inline DotFactor unflushed_factor(u32 code) {
  const double value = Format.value(code);
  return {value, weight_of(value, Half::power_of_two(1 - Format.bias))};
}

struct DotProduct {
  [[gnu::always_inline]] DotProduct(DotFactor a, DotFactor b)
      : value(a.value * b.value),
        weight(a.weight * b.weight),
        has_nan_factor(std::isunordered(a.value, b.value)) {}

  double value;
  double weight;
  bool has_nan_factor;
};

struct ProductGroup {
  // Of the products, each rounded down to a whole number of units.
  double sum = 0;
  double unit = 0;
  // With nothing cut. It only tells infinities and NaNs.
  double plain = 0;
  bool has_nan_factor = false;

  template <class... Product>
  [[gnu::always_inline]] static ProductGroup of(Product... products) {
    double heaviest = 0;
    ((heaviest = std::max(heaviest, products.weight)), ...);
    const double unit = heaviest * 0x1p-24;
    const double per_unit = inverse_of_power(unit);
    return {(std::floor(products.value * per_unit) + ...) * unit, unit, (products.value + ...),
            (products.has_nan_factor | ...) != 0};
  }
};

// The result as a double. An invalid operation on factors of 8 bits gives the NaN that a NaN among them does.
template <class Sum, unsigned FactorWidth>
[[gnu::always_inline]] inline double grouped_dot(double c, ProductGroup first, ProductGroup second = {}) {
  constexpr bool kIsHalf = std::is_same_v<Sum, Half>;
  constexpr double kSmallest = FloatFormat<std::conditional_t<kIsHalf, F16, float>>::kSmallestNormal;
  const double unit = std::max(std::max(first.unit, second.unit), std::max(binade(c), kSmallest) * 0x1p-26);
  const double per_unit = inverse_of_power(unit);
  const bool drops_addend = std::fabs(c) < unit && unit > kSmallest;
  const double total = (drops_addend ? 0 : std::floor(c * per_unit)) + std::floor(first.sum * per_unit) +
                       std::floor(second.sum * per_unit);
  const double sum = moved_by_host_rounding(total) * unit;

  const double products = first.plain + second.plain;
  const double plain = products + c;
  const double invalid = FactorWidth == 8 ? kFactorNan<Sum> : kInvalid<double>;
  const double of_addend = std::isnan(c) && !std::isnan(products) ? quieted(c) : invalid;
  const double nan = first.has_nan_factor || second.has_nan_factor ? kFactorNan<Sum> : of_addend;
  const double exact = std::isnan(plain) ? nan : std::isinf(plain) ? plain : sum;
  if constexpr (kIsHalf) {
    const double half = Half::from(exact).value();
    return half == 0 ? 0.0 : half;
  } else {
    const auto single = static_cast<float>(exact);
    const u32 kept = std::is_same_v<Sum, BFloat16> ? 0xffff0000 : ~0U;
    return std::bit_cast<float>(bits_of(single) & (single == 0 ? 0 : kept));
  }
}

}  // namespace lanediff
