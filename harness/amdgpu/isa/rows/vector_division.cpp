// The three steps around a Newton-Raphson division (Vega 7nm, section 12.12). As printed there they do not
// give a quotient; the rules here are those that AMD's rocjitsu fitted to a gfx1100.

#include "isa/opcode_table.h"

namespace lanediff {
namespace {

template <class T>
struct Division;

template <>
struct Division<float> {
  static constexpr int kScale = 64, kHugeQuotient = 96, kTinyNumerator = 24, kUnderflow = -150;
};

template <>
struct Division<double> {
  static constexpr int kScale = 128, kHugeQuotient = 768, kTinyNumerator = 53, kUnderflow = -1075;
};

// Scales `x`, the denominator or the numerator, so that no step meets a denormal. The flag says that the
// quotient is scaled too.
template <class T>
Flagged<T> prescale(T x, T denominator, T numerator) {
  using D = Division<T>;
  constexpr int kHugeDenominator = 2 * std::numeric_limits<T>::max_exponent - 3;
  const int distance = exponent_field(numerator) - exponent_field(denominator);
  const auto scale = [&](int denominator_by, int numerator_by) {
    const int by = bits_of(x) == bits_of(denominator) ? denominator_by : numerator_by;
    const T scaled = std::isnan(x) ? quieted(x) : times_power_of_two(x, by);
    return Flagged<T>{numerator == 0 || denominator == 0 ? kInvalid<T> : scaled,
                      denominator_by != numerator_by};
  };
  const bool is_tiny = distance <= -D::kHugeQuotient;
  if (distance >= D::kHugeQuotient) return scale(D::kScale, 0);
  if (exponent_field(denominator) == 0) return scale(D::kScale, D::kScale);
  if (exponent_field(denominator) >= kHugeDenominator) return scale(-D::kScale, is_tiny ? 0 : -D::kScale);
  if (is_tiny) return scale(0, D::kScale);
  return exponent_field(numerator) <= D::kTinyNumerator ? scale(D::kScale, D::kScale) : scale(0, 0);
}

// Whether `sum` is the true quotient, and the correction misses it only because the reciprocal is rounded.
// The remainder is then `step` times the denominator, and that times `sum` is the numerator, exactly.
template <class T>
bool is_exact_quotient(T sum, T remainder, T reciprocal, T step) {
  const T denominator = remainder / step;
  return 1 / denominator == reciprocal && std::fma(denominator, sum, -(denominator * sum)) == 0;
}

// The last correction of the quotient `c`, which undoes the scaling and rounds once.
template <class T>
T fma_and_rescale(T a, T b, T c, bool is_scaled) {
  constexpr int kScale = Division<T>::kScale;
  const T sum = std::fma(a, b, c);
  if (!is_scaled) return sum;
  if (std::fabs(c) >= 2) return std::ldexp(sum, kScale);
  // The sum may overflow where the scaled one does not.
  if (std::fabs(a * b) > std::ldexp(T{1}, kScale) && std::isfinite(c)) {
    const auto [smaller, larger] = std::minmax(a, b, [](T x, T y) { return std::fabs(x) < std::fabs(y); });
    return std::fma(std::ldexp(larger, -kScale), smaller, std::ldexp(c, -kScale));
  }
  // A sum that was rounded onto a tie between two denormals must move back to the side that it came from.
  const T lost = sum == c && a != 0 && b != 0 ? std::copysign(T{1}, a * b) : std::fma(a, b, c - sum);
  const T half_step = std::ldexp(std::numeric_limits<T>::denorm_min(), kScale - 1);
  const bool is_false_tie = lost != 0 && !is_exact_quotient(sum, a, b, sum - c) &&
                            std::fabs(sum - std::ldexp(std::ldexp(sum, -kScale), kScale)) == half_step;
  return std::ldexp(
      is_false_tie ? std::nextafter(sum, std::copysign(std::numeric_limits<T>::infinity(), lost)) : sum,
      -kScale);
}

template <class T, bool WasScaled = true>
T fix_up(T quotient, T denominator, T numerator) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const T sign = std::signbit(denominator) != std::signbit(numerator) ? -1 : 1;
  if (std::isnan(numerator)) return quieted(numerator);
  if (std::isnan(denominator)) return quieted(denominator);
  if ((denominator == 0 && numerator == 0) || (std::isinf(denominator) && std::isinf(numerator)))
    return kInvalid<T>;
  if (denominator == 0 || std::isinf(numerator)) return std::copysign(kInfinity, sign);
  if (std::isinf(denominator) || numerator == 0) return std::copysign(T{0}, sign);
  // Underflow and overflow round as MODE says.
  constexpr int kOutOfRange = 4000;
  if (WasScaled && exponent_field(numerator) - exponent_field(denominator) < Division<T>::kUnderflow)
    return std::ldexp(std::copysign(numerator, sign), -kOutOfRange);
  if (!std::isfinite(quotient)) return std::ldexp(std::copysign(numerator, sign), kOutOfRange);
  return std::copysign(quotient, sign);
}

template <class T>
void add_steps(OpcodeTable& table, const std::string& type) {
  table.vector("v_div_scale_" + type,
               [](T x, T denominator, T numerator) { return prescale(x, denominator, numerator); });
  table
      .vector("v_div_fmas_" + type,
              [](T a, T b, T c, bool is_scaled) { return fma_and_rescale(a, b, c, is_scaled); })
      .with(Trait::KeepsDenormalInputs, Trait::PassesNans)
      .in(OpClass::DivFmas);
  table.vector("v_div_fixup_" + type, [](T quotient, T denominator, T numerator) {
    return fix_up(quotient, denominator, numerator);
  });
}

}  // namespace

void add_vector_division(OpcodeTable& table) {
  add_steps<float>(table, "f32");
  add_steps<double>(table, "f64");
  table.vector("v_div_fixup_legacy_f16", [](F16 quotient, F16 denominator, F16 numerator) -> F16 {
    return fix_up<double, false>(quotient, denominator, numerator);
  });
  table.like("v_div_fixup_f16", "v_div_fixup_legacy_f16").with(Trait::KeepsOtherHalf);
}

}  // namespace lanediff
