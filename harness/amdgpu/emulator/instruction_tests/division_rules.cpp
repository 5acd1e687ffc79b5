// The manuals' pseudocode cannot divide as it stands; docs/errata.md lists the corrections made here.
// compiled_division_test.cpp checks them by their purpose.

#include "emulator/instruction_tests/vector_rules.h"

namespace lanediff::oracle {
namespace {

int scaling_step(const FloatFormat& f) { return f.width() == 32 ? 64 : 128; }

Wide scaled_operand(Lane& x) {
  const FloatFormat& f = x.in;
  const u64 denominator = x.b, numerator = x.c;
  const int step = scaling_step(f);
  const bool is_single = f.width() == 32;
  const int n = f.exponent(numerator), d = f.exponent(denominator), limit = is_single ? 96 : 768;
  const bool is_denominator = static_cast<u64>(x.a) == denominator;
  int power = 0;
  x.flag = n - d >= limit || d - n >= limit;
  if (n - d >= limit) {
    power = is_denominator ? step : 0;
  } else if (d >= (is_single ? 253 : 2045)) {
    power = is_denominator || !x.flag ? -step : 0;
  } else if (x.flag) {
    power = is_denominator ? 0 : step;
  } else if (d == 0 || n <= (is_single ? 24 : 53)) {
    power = step;
  }
  return f.is_zero(numerator) || f.is_zero(denominator) ? f.default_nan() : x.out.scale(x.a, power);
}

Wide scaled_fma(Lane& x) {
  // When it scales, the product is a small correction of the quotient in `c`.
  const u64 product = x.in.magnitude(x.in.multiply(x.a, x.b));
  x.is_unspecified = x.flag && x.in.exponent(product) + 2 > x.in.exponent(x.c);
  const int step = x.in.exponent(x.c) > x.in.bias() ? scaling_step(x.in) : -scaling_step(x.in);
  return x.out.fma(x.a, x.b, x.c, x.flag ? step : 0);
}

Wide fixed_quotient(Lane& x) {
  const FloatFormat& f = x.in;
  const u64 quotient = x.a, denominator = x.b, numerator = x.c;
  const u64 sign = (denominator ^ numerator) & f.sign();
  if (f.is_nan(numerator)) return numerator | f.quiet_bit();
  if (f.is_nan(denominator)) return denominator | f.quiet_bit();
  const bool is_infinite = f.is_zero(denominator) || f.is_infinite(numerator);
  const bool is_zero = f.is_infinite(denominator) || f.is_zero(numerator);
  if (is_infinite) return is_zero ? f.default_nan() : sign | f.infinity();
  if (is_zero) return sign;
  constexpr int kFarOutOfRange = 3000;
  if (f.exponent(numerator) - f.exponent(denominator) < (f.width() == 32 ? -150 : -1075)) {
    return x.out.scale(sign | f.one(), -kFarOutOfRange);
  }
  if (f.is_nan(quotient) || f.is_infinite(quotient)) return x.out.scale(sign | f.one(), kFarOutOfRange);
  return sign | f.magnitude(quotient);
}

}  // namespace

void add_division_rules(VectorRules& r) {
  for (const char* t : {"f32", "f64"}) {
    r.add(t, "v_div_scale_#", "# # # #", scaled_operand, kFlagOut | kRepeatsSource);
    r.add(t, "v_div_fmas_#", "# # # #", scaled_fma, kFlagIn | kImpliedFlag | kNeverFlushesSources);
    r.add(t, "v_div_fixup_#", "# # # #", fixed_quotient, kExactNan);
  }
  r.add("f16", "v_div_fixup_#", "# # # #", fixed_quotient, kKeepsOtherHalf);
  r.add("f16", "v_div_fixup_legacy_#", "# # # #", fixed_quotient);
}

}  // namespace lanediff::oracle
