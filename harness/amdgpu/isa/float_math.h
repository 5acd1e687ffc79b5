#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "isa/registers.h"
#include "support/small_floats.h"

namespace lanediff {

// An f16 operand. Rows compute on doubles, which hold every f16 sum and product, and round once on return.
struct F16 {
  double value;

  F16(double exact) : value(exact) {}
  operator double() const { return value; }
};

template <class T>
struct FloatFormat {
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  using Host = T;
  static constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
  static constexpr T kSmallestNormal = std::numeric_limits<T>::min();
};

template <>
struct FloatFormat<F16> {
  using Bits = u16;
  using Host = double;
  static constexpr int kMantissaBits = 10;
  static constexpr double kSmallestNormal = 0x1p-14;
};

template <class T>
using HostFloat = FloatFormat<T>::Host;

template <class T>
auto bits_of(T x) {
  return std::bit_cast<typename FloatFormat<T>::Bits>(x);
}

// The biased exponent.
template <class T>
int exponent_field(T x) {
  return static_cast<int>(bits_of(std::fabs(x)) >> FloatFormat<T>::kMantissaBits);
}

template <class T>
T quieted(T nan) {
  return std::bit_cast<T>(bits_of(nan) | decltype(bits_of(nan)){1} << (FloatFormat<T>::kMantissaBits - 1));
}

template <class T>
bool is_signalling(T x) {
  return std::isnan(x) && bits_of(x) != bits_of(quieted(x));
}

// What an invalid operation gives: negative and quiet.
template <class T>
constexpr T kInvalid = -std::numeric_limits<T>::quiet_NaN();

template <class T>
T flushed(T x) {
  const HostFloat<T> value = x;
  return std::fabs(value) < FloatFormat<T>::kSmallestNormal ? std::copysign(HostFloat<T>{0}, value) : value;
}

template <class T>
T rounded(T x) {
  if constexpr (std::is_same_v<T, F16>) return Half::from(x).value();
  return x;
}

// v_mad: the product is rounded, and no denormal survives.
template <class T>
T unfused_mad(T a, T b, T c) {
  const T product = flushed(rounded<T>(flushed(a) * flushed(b)));
  return flushed(rounded<T>(product + flushed(c)));
}

// As ldexp, but with no call where the power is a normal number.
template <class T>
T times_power_of_two(T x, int exponent) {
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  if (exponent <= -kBias || exponent > kBias) return std::ldexp(x, exponent);
  using Bits = FloatFormat<T>::Bits;
  return x * std::bit_cast<T>(static_cast<Bits>(exponent + kBias) << FloatFormat<T>::kMantissaBits);
}

template <class T>
T round_to_even(T x) {
  if constexpr (std::is_same_v<T, float>) return __builtin_roundevenf(x);
  return __builtin_roundeven(x);
}

// v_min and v_max: a quiet NaN loses, a signalling one wins in IEEE mode, and -0 is below +0.
template <bool IsMax, class T>
T float_extreme(T a, T b, u32 mode) {
  const bool a_is_lower = a < b || (a == b && std::signbit(a));
  const T ordinary = std::isnan(a) ? b : std::isnan(b) || a_is_lower != IsMax ? a : b;
  if ((mode & mode::kIeee) == 0) return ordinary;
  return is_signalling(a) ? quieted(a) : is_signalling(b) ? quieted(b) : ordinary;
}

// Truncates; what is out of range saturates, and a NaN gives 0.
template <class Integer>
Integer saturating_cast(double x) {
  using Limits = std::numeric_limits<Integer>;
  return static_cast<Integer>(std::isnan(x) ? 0.0 : std::clamp<double>(x, Limits::min(), Limits::max()));
}

}  // namespace lanediff
