#include "isa/narrow_float.h"

#include <cmath>

#include "support/error.h"

namespace lanediff {

u32 NarrowFloat::code(double x, bool saturates, std::optional<u32> random) const {
  const u32 sign = std::signbit(x) ? sign_bit() : 0;
  // Infinity, or NaN in a format that has none.
  const u32 past_largest = sign | (largest_code() + 1);
  if (std::isnan(x)) {
    if (specials == Specials::None)
      throw Unsupported("the manuals do not say what a NaN becomes in a {}-bit float", width());
    return past_largest | (specials == Specials::Ieee ? 1U << (mantissa_bits - 1) : 0);
  }
  const double magnitude = std::min(std::fabs(x), 2 * value(largest_code()));
  const int exponent = std::ilogb(std::max(magnitude, value(1U << mantissa_bits)));
  const double steps = std::ldexp(magnitude, mantissa_bits - exponent);
  const double rounded = random ? std::floor(steps + std::ldexp(*random, -32)) : __builtin_roundeven(steps);
  const u32 result = ((exponent + bias - 1) << mantissa_bits) + static_cast<u32>(rounded);
  if (result > largest_code())
    return saturates || specials == Specials::None ? sign | largest_code() : past_largest;
  return result == 0 && specials == Specials::SignIsNan ? 0 : sign | result;
}

std::optional<NarrowFloat> narrow_float_named(std::string_view name, const Subtarget& subtarget) {
  const bool is_fnuz = subtarget.has(Feature::FnuzFloats);
  if (name == "f16") return kFloat16;
  if (name == "bf16") return kBFloat16;
  if (name == "fp8") return is_fnuz ? kFp8Fnuz : kFp8;
  if (name == "bf8") return is_fnuz ? kBf8Fnuz : kBf8;
  if (name == "fp6") return kFp6;
  if (name == "bf6") return kBf6;
  if (name == "fp4") return kFp4;
  return std::nullopt;
}

}  // namespace lanediff
