#pragma once

// How a matrix product sums one row and one column.

#include "reference/machine/operations/aligned_sums.h"
#include "reference/machine/operations/float_lanes.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/lanes.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {

// Adds one product at a time. Processors differ in their order, their rounding and their denormals.
class Accumulator {
 public:
  explicit Accumulator(const Op& op) {
    widening_ = {.inputs = Parts(1),
                 .flags = kFlushesInputs,
                 .width = op.width,
                 .format = op.format,
                 .input_format = op.input_format};
    step_ = {.rule = float_rule<kUnfusedProduct>,
             .inputs = Parts(3),
             .flags = kFlushesInputs | kFlushesResult | kReassociates | kNoSignedZeros,
             .width = op.width,
             .format = op.format,
             .input_format = op.format};
  }

  Scalar widened(const Scalar& factor) const {
    if (step_.format == Format::None) return factor;
    const double size = std::fabs(to_double(widening_.input_format, factor.bits));
    if (factor.doubts != 0 ||
        !(size == 0 || (size >= 2 * least_normal(widening_.input_format) && size < INFINITY)))
      return evaluate(widening_, &factor, kConversion);
    return {from_double(step_.format, to_double(widening_.input_format, factor.bits))};
  }

  // The same as `add`, for all lanes. The result is none of the inputs.
  void add_lanes(const Register& a, const Register& b, const Register& sum, Register& result) const {
    if (const FloatLanes all = float_lanes_for(step_))
      return all(step_, std::array{&a, &b, &sum}, result, kAllBits);
    result.start();
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      result.set(lane, add(a.get(lane), b.get(lane), sum.get(lane)));
  }

  Scalar add(const Scalar& a, const Scalar& b, const Scalar& sum) const {
    const std::array in{a, b, sum};
    if (step_.format != Format::None) return evaluate(step_, in.data(), kUnfusedProduct);
    return blurred(step_, in.data(), sign_extend(a.bits, 8) * sign_extend(b.bits, 8) + sum.bits);
  }

  double value(const Scalar& number) const { return to_double(step_.format, number.bits); }

  // Of two widened factors. One that is flushed has its size as its error.
  double unit(const Scalar& a, const Scalar& b) const {
    return unit_of_product(least_normal(widening_.input_format), std::fabs(value(a)) + a.error,
                           std::fabs(value(b)) + b.error);
  }

 private:
  Op widening_;
  Op step_;
};

inline Scalar integer_sum(const Op& op, std::span<const Scalar> a, std::span<const Scalar> b,
                          const Scalar& start) {
  const auto number = [&](const Scalar& factor, WaveMatrixMode sign) {
    return (op.immediate & sign) != 0 ? sign_extend(factor.bits, op.input_width)
                                      : static_cast<i64>(factor.bits);
  };
  const auto saturated = [](i64 value) { return std::clamp<i64>(value, INT32_MIN, INT32_MAX); };
  i64 sum = sign_extend(start.bits, 32);
  i64 stepwise = sum;
  Doubts doubts = start.as_bits().doubts;
  for (size_t k = 0; k < a.size(); ++k) {
    const i64 product = number(a[k], kSignedA) * number(b[k], kSignedB);
    sum += product;
    stepwise = saturated(stepwise + product);
    doubts |= a[k].as_bits().doubts | b[k].as_bits().doubts;
  }
  if ((op.immediate & kSaturates) != 0) {
    sum = saturated(sum);
    // The manual does not say whether partial sums saturate.
    if (sum != stepwise) doubts |= kUnsettled;
  }
  return Scalar::partly(sum & op.mask(), op.mask(), doubts);
}

}  // namespace lanediff::reference
