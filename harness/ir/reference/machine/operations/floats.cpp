// LLVM's float instructions.

#include "reference/machine/operations/floats.h"

#include "reference/machine/operations/aligned_sums.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

// On these, every order of a few sums and products is exact.
bool are_small_whole_numbers(const FloatCall& call) {
  const double limit = Half::power_of_two(mantissa_bits(call.op.format) - 3);
  const auto is_small = [&](double value) { return std::fabs(value) <= limit && value == std::trunc(value); };
  return is_small(call[0]) && is_small(call[1]) && is_small(call[2]) && is_small(call.result);
}

// An overflow or underflow may be the doing of one order or one rounding alone.
bool leaves_range(const FloatCall& call) {
  return !std::isfinite(call.result) && std::isfinite(call[0]) && std::isfinite(call[1]) &&
         std::isfinite(call[2]);
}

// In another order, the sum rounds where its terms do.
double reordering_slack(const FloatCall& call, double largest_term) {
  if (!call.op.has(kReassociates) || are_small_whole_numbers(call)) return 0;
  if (leaves_range(call)) return INFINITY;
  return std::isfinite(largest_term) ? 4 * last_place(call.op.format, largest_term) : 0;
}

double sum_slack(const FloatCall& call) {
  // A doubling is a product, whose overflow contraction may skip.
  if (call.op.has(kContracts) && std::fabs(call[0]) == std::fabs(call[1]) && leaves_range(call))
    return INFINITY;
  return reordering_slack(call, std::max(std::fabs(call[0]), std::fabs(call[1])));
}

double sum_spread(const FloatCall& call) { return call.in[0].error + call.in[1].error; }

// What a product loses by being rounded.
double rounding_of_product(Format format, double a, double b) {
  if (!std::isfinite(a) || !std::isfinite(b)) return 0;
  const double product = rounded(format, a * b);
  if (!std::isfinite(product)) return INFINITY;
  if (format != Format::Double) return std::fabs(a * b - product);
  const bool may_underflow = a != 0 && b != 0 && std::fabs(product) < 0x1p-960;
  return may_underflow ? last_place(format, product) : std::fabs(std::fma(a, b, -product));
}

double dot_slack(const FloatCall& call) {
  return call.op.has(kMayBeDot) ? slack_of_selected_dot(call[0], call[1]) : 0;
}

double product_slack(const FloatCall& call) {
  const double unrounded =
      call.op.has(kContracts) ? rounding_of_product(call.op.format, call[0], call[1]) : 0;
  return unrounded + dot_slack(call) + reordering_slack(call, call.result);
}

double product_spread(const FloatCall& call) {
  const auto& [a, b, c] = call.in;
  return std::fabs(a.value) * b.error + std::fabs(b.value) * a.error + a.error * b.error + c.error;
}

// Rounds an inexact sum to an odd last bit, so that rounding it again to a narrower format is right.
double sticky_sum(double a, double b) {
  const double sum = a + b;
  const double of_b = sum - a;
  const double lost = (a - (sum - of_b)) + (b - of_b);
  if (!std::isfinite(sum) || lost == 0 || (std::bit_cast<u64>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, lost > 0 ? INFINITY : -INFINITY);
}

double fused(const FloatCall& call) {
  return call.op.format == Format::Double ? std::fma(call[0], call[1], call[2])
                                          : sticky_sum(call[0] * call[1], call[2]);
}

// bfloat arithmetic is done in float, and rounded again.
double fused_slack(const FloatCall& call) {
  const bool rounds_twice = call.op.format == Format::BFloat && call.result != fused(call);
  const double in_dot = dot_slack(call);
  return (rounds_twice || in_dot != 0 ? call.places(1) : 0) + in_dot +
         reordering_slack(call, std::max(std::fabs(call[0] * call[1]), std::fabs(call[2])));
}

double unfused_slack(const FloatCall& call) {
  const Format format = call.op.format;
  double lost = rounding_of_product(format, call[0], call[1]);
  if (call.op.has(kFlushesResult) && call[0] * call[1] != 0 &&
      std::fabs(call[0] * call[1]) < least_normal(format))
    lost += least_normal(format);
  return fused_slack(call) + (lost == 0 || !std::isfinite(call[2]) ? lost : lost + call.places(1));
}

double quotient_slack(const FloatCall& call) {
  const Op& op = call.op;
  const double divisor = std::fabs(call[1]);
  if (call.in[1].error != 0 && divisor <= call.in[1].error) return INFINITY;
  const bool is_rough = op.has(kRough | kReassociates);
  if (!is_rough) return width_of(op.format) == 16 && call.result * call[1] != call[0] ? call.places(1) : 0;
  if (divisor == 0 || !std::isfinite(divisor) || !std::isfinite(call[0])) return 0;
  // A reciprocal may leave the range.
  const double least = least_normal(op.format);
  if (divisor < least || divisor > 0.25 / least || leaves_range(call)) return INFINITY;
  if (call[0] == 0) return 0;
  return call.places(4) + least + (std::fabs(call[0]) < least ? least / divisor : 0);
}

// The backend takes x - trunc(x / y) * y, and before LLVM 22 does nothing about its errors.
double remainder_slack(const FloatCall& call) {
  const bool are_exact = call.in[0].error == 0 && call.in[1].error == 0;
  const double limit = Half::power_of_two(mantissa_bits(call.op.format) / 2);
  const double quotient = std::fabs(call[0] / call[1]);
  if (!are_exact || !std::isfinite(call[1]) || !(quotient < limit) || call.op.has(kRough)) return INFINITY;
  const double margin = 8 * last_place(call.op.format, quotient);
  const bool is_near_whole = call.result != 0 && std::fabs(quotient - std::round(quotient)) < margin;
  if (is_near_whole) return INFINITY;
  return are_small_whole_numbers(call) ? 0 : last_place(call.op.format, call[0]);
}

double conversion_slack(const FloatCall& call) {
  // A rounding that contraction may skip is under half a place, so the input's ends do not show it.
  if (width_of(call.op.format) > width_of(call.op.input_format)) return call.in[0].error;
  if (call.result == call[0] || !std::isfinite(call[0])) return 0;
  // Fast math may narrow in two steps, and contraction may skip the rounding.
  if (!call.op.has(kContracts | kRough)) return 0;
  if (!std::isfinite(call.result)) return INFINITY;
  return call.op.has(kRough) ? call.places(1) : std::fabs(call.result - call[0]);
}

template <bool kTakesGreater>
double extreme(const FloatCall& call) {
  if (call[0] == call[1]) return std::signbit(call[0]) == kTakesGreater ? call[1] : call[0];
  return kTakesGreater ? std::fmax(call[0], call[1]) : std::fmin(call[0], call[1]);
}

bool is_signalling(const Scalar& scalar, Format format) {
  return std::isnan(to_double(format, scalar.bits)) && !bit(scalar.bits, mantissa_bits(format) - 1);
}

// `convert` gives nothing for poison.
template <class Convert>
Scalar to_integer(const Op& op, const Scalar* in, Convert convert) {
  const Interval input = read_float(op, in[0]);
  const std::optional<u64> bits = convert(input.value);
  if (input.error == INFINITY) return blurred(op, in, bits.value_or(0));
  if (!bits) return Scalar::poison();
  const auto [least, most] = ends_of(input, op.input_format);
  const std::optional<u64> low = convert(least);
  const std::optional<u64> high = convert(most);
  const u64 unknown = low && high ? low_bits(std::bit_width(*low ^ *high)) : kAllBits;
  return Scalar::partly(*bits & op.mask(), unknown & op.mask(), kUnsettled);
}

std::optional<u64> truncated(double value, unsigned width, bool is_signed) {
  const double whole = std::trunc(value);
  const double end = Half::power_of_two(width - (is_signed ? 1 : 0));
  if (!(whole >= (is_signed ? -end : 0) && whole < end)) return std::nullopt;
  return is_signed ? static_cast<u64>(static_cast<i64>(whole)) : static_cast<u64>(whole);
}

}  // namespace

const FloatFunction kSum{2, [](const FloatCall& x) { return x[0] + x[1]; }, sum_slack, sum_spread};
const FloatFunction kDifference{2, [](const FloatCall& x) { return x[0] - x[1]; }, sum_slack, sum_spread};
const FloatFunction kProduct{2, [](const FloatCall& x) { return x[0] * x[1]; }, product_slack,
                             product_spread};
const FloatFunction kQuotient{2, [](const FloatCall& x) { return x[0] / x[1]; }, quotient_slack};
const FloatFunction kRemainder{2, [](const FloatCall& x) { return std::fmod(x[0], x[1]); }, remainder_slack,
                               nullptr, true};
const FloatFunction kFusedProduct{3, fused, fused_slack, product_spread};
const FloatFunction kUnfusedProduct{3, fused, unfused_slack, product_spread};
const FloatFunction kConversion{1, [](const FloatCall& x) { return x[0]; }, conversion_slack};
const FloatFunction kLesser{2, extreme<false>};
const FloatFunction kGreater{2, extreme<true>};

template <bool kTakesGreater>
Scalar extreme_number_rule(const Op& op, const Scalar* in) {
  const Scalar result = evaluate(op, in, kTakesGreater ? kGreater : kLesser);
  if (result.is_poison()) return result;
  if (is_signalling(in[0], op.format) || is_signalling(in[1], op.format))
    return Scalar::partly(result.bits, op.mask(), result.as_bits().doubts | kUnsettled);
  const bool are_opposite_zeros =
      (in[0].bits ^ in[1].bits) == sign_bit(op.format) && to_double(op.format, in[0].bits) == 0;
  return are_opposite_zeros && result.doubts == 0 ? Scalar::approximate(result.bits, op.format, 0) : result;
}

template Scalar extreme_number_rule<false>(const Op&, const Scalar*);
template Scalar extreme_number_rule<true>(const Op&, const Scalar*);

Scalar product_rule(const Op& op, const Scalar* in) {
  Scalar product = evaluate(op, in, kProduct);
  product.is_plain_product = product.error != 0 && (in[0].doubts | in[1].doubts) == 0 &&
                             !op.has(kReassociates | kNoInfinities) &&
                             product.error == rounding_of_product(op.format, to_double(op.format, in[0].bits),
                                                                  to_double(op.format, in[1].bits));
  return product;
}

// An fma takes a product as it was rounded, which is how code finds what the rounding lost. With a factor of
// one it is a plain sum.
Scalar fma_rule(const Op& op, const Scalar* in) {
  std::array<Scalar, 3> inputs{in[0], in[1], in[2]};
  const auto is_unit = [&](const Scalar& factor) {
    return std::fabs(to_double(op.format, factor.bits)) == 1;
  };
  if (!op.has(kReassociates) && !is_unit(in[0]) && !is_unit(in[1])) {
    for (Scalar& input : inputs) {
      if (input.is_plain_product && input.format == op.format) input = {input.bits};
    }
  }
  return evaluate(op, inputs.data(), kFusedProduct);
}

Scalar negate_rule(const Op& op, const Scalar* in) {
  Scalar result = in[0].format == op.format ? in[0] : in[0].as_bits();
  const double value = to_double(op.format, result.bits);
  if ((result.doubts & ~kApproximate) == 0) {
    if ((op.has(kNoNans) && std::isnan(value)) || (op.has(kNoInfinities) && std::isinf(value)))
      return Scalar::poison();
    if (op.has(kNoSignedZeros) && value == 0)
      result = Scalar::approximate(result.bits, op.format, result.error);
  }
  result.bits ^= sign_bit(op.format);
  return result;
}

Scalar compare_floats_rule(const Op& op, const Scalar* in) {
  enum Relation { kEqual = 1, kAbove = 2, kBelow = 4, kUnordered = 8 };
  const Interval a = read_float(op, in[0]);
  const Interval b = read_float(op, in[1]);
  const Relation relation = a.value == b.value  ? kEqual
                            : a.value > b.value ? kAbove
                            : a.value < b.value ? kBelow
                                                : kUnordered;
  const u64 holds = (op.immediate & relation) != 0;
  if (a.error + b.error == INFINITY) return blurred(op, in, holds);
  if ((op.has(kNoNans) && relation == kUnordered) ||
      (op.has(kNoInfinities) && (std::isinf(a.value) || std::isinf(b.value))))
    return Scalar::poison();
  if (a.error + b.error == 0 || relation == kUnordered) return {holds};
  const auto [a_least, a_most] = ends_of(a, op.input_format);
  const auto [b_least, b_most] = ends_of(b, op.input_format);
  const u64 possible = (a_least < b_most ? kBelow : 0) | (a_most > b_least ? kAbove : 0) |
                       (a_least <= b_most && b_least <= a_most ? kEqual : 0);
  return Scalar::partly(holds, (possible & op.immediate) != 0 && (possible & ~op.immediate) != 0, kUnsettled);
}

Scalar float_to_integer_rule(const Op& op, const Scalar* in) {
  return to_integer(op, in, [&](double value) { return truncated(value, op.width, op.immediate != 0); });
}

template <bool kIsSigned>
Scalar saturate_to_integer_rule(const Op& op, const Scalar* in) {
  const u64 most = low_bits(op.width - (kIsSigned ? 1 : 0));
  return to_integer(op, in, [&](double value) {
    const u64 limit = value > 0 ? most : kIsSigned && value < 0 ? ~most : 0;
    return std::optional(truncated(value, op.width, kIsSigned).value_or(limit));
  });
}

template Scalar saturate_to_integer_rule<false>(const Op&, const Scalar*);
template Scalar saturate_to_integer_rule<true>(const Op&, const Scalar*);

Scalar integer_to_float_rule(const Op& op, const Scalar* in) {
  const i64 as_signed = sign_extend(in[0].bits, op.input_width);
  if (op.has(kExact) && as_signed < 0 && in[0].doubts == 0) return Scalar::poison();
  const bool is_negative = op.immediate != 0 && as_signed < 0;
  u64 magnitude = is_negative ? -static_cast<u64>(as_signed) : in[0].bits;
  // Keeps one bit for all that a double would round away, so that the narrower format rounds only once.
  if (op.format != Format::Double && magnitude >> 53 != 0 && (magnitude & 0x7ff) != 0)
    magnitude = (magnitude & ~u64{0x7ff}) | 0x800;
  const auto value = static_cast<double>(magnitude);
  if (magnitude == 0 && in[0].doubts == 0 && op.has(kNoSignedZeros))
    return Scalar::approximate(0, op.format, 0);
  return blurred(op, in, from_double(op.format, is_negative ? -value : value));
}

}  // namespace lanediff::reference
