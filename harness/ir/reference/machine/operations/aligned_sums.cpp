#include "reference/machine/operations/aligned_sums.h"

namespace lanediff::reference {
namespace {

// Each may lose one unit.
constexpr double kTermsOfDot = 3;

}  // namespace

double slack_of_pair(Format format, double unit, double addend, double sum) {
  const double lost = kTermsOfDot * std::max(unit, std::fabs(addend) * 0x1p-26);
  if (lost == 0) return 0;
  // Rounding to nearest at most doubles that, but a bfloat sum is truncated.
  return 2 * lost + (format == Format::BFloat ? last_place(format, sum) : 0);
}

double slack_after_step(Format format, double slack, unsigned products, double unit, double addend,
                        double sum) {
  // The products lose a unit each, and so do their two partial sums and the addend.
  const double off = slack + (products + kTermsOfDot) * std::max(unit, std::fabs(addend) * 0x1p-26);
  if (off == 0) return 0;
  const double place = last_place(format, std::fabs(sum) + off);
  return off + (format == Format::BFloat ? place : std::min(off, place));
}

double slack_of_selected_dot(double a, double b) {
  if (rounded(Format::Half, a) != a || rounded(Format::Half, b) != b || !std::isfinite(a * b)) return 0;
  // It flushes its addend and its result, and on CDNA its factors too.
  const bool is_flushed = std::min(std::fabs(a), std::fabs(b)) < least_normal(Format::Half);
  return kTermsOfDot * unit_of_product(least_normal(Format::Half), a, b) +
         (is_flushed ? std::fabs(a * b) : 0) + least_normal(Format::Float);
}

Scalar loosened(const Scalar& value, Format format, double slack) {
  const double centre = to_double(format, value.bits);
  if (slack == 0 || (value.doubts & ~kApproximate) != 0 || !std::isfinite(centre)) return value;
  if (!std::isfinite(rounded(format, std::fabs(centre) + value.error + slack)))
    return Scalar::partly(value.bits, low_bits(width_of(format)), kUnsettled);
  return Scalar::approximate(value.bits, format, value.error + slack);
}

}  // namespace lanediff::reference
