#pragma once

// Float arithmetic. Each result carries a bound on how far a correct build's may be from it: the sum of what
// the operation itself leaves open, and of what its inputs' bounds can do to it.

#include "reference/machine/code.h"

namespace lanediff::reference {

// One lane's inputs, and then its result.
struct FloatCall {
  const Op& op;
  std::array<Interval, 3> in{};
  double result = 0;

  double operator[](unsigned i) const { return in[i].value; }
  double places(double count) const { return count * last_place(op.format, result); }
};

struct FloatFunction {
  unsigned arity = 1;
  // Rounding this once more to the result's format must give the right value.
  double (*value)(const FloatCall& call) = nullptr;
  // How far builds may stray, for these very inputs.
  double (*slack)(const FloatCall& call) = nullptr;
  // How far the inputs' errors can move a finite result. Without it the function must be monotonic in each.
  double (*spread)(const FloatCall& call) = nullptr;
  // A zero that it gives may have either sign.
  bool has_loose_zero = false;
};

// The inputs have op.input_format. Those past the arity count only by their doubts.
Scalar evaluate(const Op& op, const Scalar* in, const FloatFunction& function);

template <const FloatFunction& kFunction>
Scalar float_rule(const Op& op, const Scalar* in) {
  return evaluate(op, in, kFunction);
}

// An input as the operation sees it, which in a flushing mode may be a zero.
Interval read_float(const Op& op, const Scalar& scalar);
// The least and the greatest value that an input may have.
std::pair<double, double> ends_of(const Interval& interval, Format format);

extern const FloatFunction kSum, kDifference, kProduct, kQuotient, kRemainder, kFusedProduct, kUnfusedProduct,
    kConversion, kLesser, kGreater;

Scalar product_rule(const Op& op, const Scalar* in);
Scalar fma_rule(const Op& op, const Scalar* in);
Scalar negate_rule(const Op& op, const Scalar* in);
// op.immediate is LLVM's predicate, whose bits stand for equal, greater, less and unordered.
Scalar compare_floats_rule(const Op& op, const Scalar* in);
// op.immediate is 1 for a signed integer.
Scalar float_to_integer_rule(const Op& op, const Scalar* in);
Scalar integer_to_float_rule(const Op& op, const Scalar* in);
template <bool kIsSigned>
Scalar saturate_to_integer_rule(const Op& op, const Scalar* in);
// The first input, or poison if it is in one of the classes of the second.
Scalar exclude_classes_rule(const Op& op, const Scalar* in);
// minnum and maxnum.
template <bool kTakesGreater>
Scalar extreme_number_rule(const Op& op, const Scalar* in);

}  // namespace lanediff::reference
