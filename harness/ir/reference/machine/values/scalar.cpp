#include "reference/machine/values/scalar.h"

namespace lanediff::reference {

Interval interval_of_bits(const Scalar& scalar, Format format) {
  const double value = to_double(format, scalar.bits);
  const Scalar known = scalar.as_bits();
  if (known.doubts == 0) return {value};
  if (known.doubts != kUnsettled) return {value, INFINITY, true};
  const u64 sign = sign_bit(format);
  const u64 open = known.unknown & (sign - 1);
  const double most = to_double(format, (scalar.bits | open) & (sign - 1));
  const double least = to_double(format, scalar.bits & ~open & (sign - 1));
  if (std::isnan(least)) return {value};
  if (!std::isfinite(most)) return {value, INFINITY, true};
  const double magnitude = std::fabs(value);
  return {value,
          (known.unknown & sign) != 0 ? most + magnitude : std::max(most - magnitude, magnitude - least),
          true};
}

Scalar either(const Scalar& chosen, const Scalar& other, Format format, Doubts cause) {
  if (format != Format::None && cause == kUnsettled) {
    const Interval a = interval_of(chosen, format);
    const Interval b = interval_of(other, format);
    const double error = std::max(a.error, std::fabs(a.value - b.value) + b.error);
    if (std::isfinite(error) && std::isfinite(a.value + b.value))
      return Scalar::approximate(chosen.bits, format, error);
  }
  const Scalar a = chosen.as_bits();
  const Scalar b = other.as_bits();
  // The choice that was not made cannot make this run undefined.
  const Doubts others = (b.doubts & kUndefined) != 0 ? kArbitrary : b.doubts;
  return Scalar::partly(a.bits, a.unknown | b.unknown | (a.bits ^ b.bits), a.doubts | others | cause);
}

}  // namespace lanediff::reference
