#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

bool is_denormal(Format format, double value) {
  return value != 0 && std::fabs(value) < least_normal(format);
}

bool is_forbidden(const Op& op, double value) {
  return (op.has(kNoNans) && std::isnan(value)) || (op.has(kNoInfinities) && std::isinf(value));
}

// How far the result moves as each input goes to either end of its interval.
double spread_to_corners(const FloatCall& call, const FloatFunction& function, double centre) {
  std::array<std::pair<double, double>, 3> ends;
  for (unsigned i = 0; i < function.arity; ++i) ends[i] = ends_of(call.in[i], call.op.input_format);
  double spread = 0;
  for (unsigned corner = 0; corner < 1U << function.arity; ++corner) {
    FloatCall moved{call.op};
    for (unsigned i = 0; i < function.arity; ++i)
      moved.in[i] = {bit(corner, i) ? ends[i].second : ends[i].first};
    const double value = function.value(moved);
    if (std::isnan(value) != std::isnan(centre)) return INFINITY;
    if (std::isnan(value) || rounded(call.op.format, value) == call.result) continue;
    spread = std::max(spread, std::isfinite(call.result) ? std::fabs(value - centre) : INFINITY);
  }
  return spread;
}

Scalar unbounded(const Op& op, const Scalar* in, u64 bits) {
  const Scalar result = blurred(op, in, bits);
  return result.doubts != 0 ? result : Scalar::partly(bits, op.mask(), kUnsettled);
}

}  // namespace

Interval read_float(const Op& op, const Scalar& scalar) {
  Interval interval = interval_of(scalar, op.input_format);
  if (op.has(kFlushesInputs) && is_denormal(op.input_format, interval.value))
    return {std::copysign(0.0, interval.value), interval.error + std::fabs(interval.value), true};
  interval.is_loose |= op.has(kNoSignedZeros) && interval.value == 0;
  return interval;
}

std::pair<double, double> ends_of(const Interval& interval, Format format) {
  if (interval.error == 0 && interval.is_loose && interval.value == 0) return {-0.0, 0.0};
  if (interval.error == 0) return {interval.value, interval.value};
  return {rounded(format, interval.value - interval.error), rounded(format, interval.value + interval.error)};
}

[[gnu::flatten]] Scalar evaluate(const Op& op, const Scalar* in, const FloatFunction& function) {
  FloatCall call{op};
  bool is_loose = false;
  bool is_finite = true;
  bool breaks_promise = false;
  double input_error = 0;
  for (unsigned i = 0; i < function.arity; ++i) {
    const Interval& input = call.in[i] = read_float(op, in[i]);
    is_loose |= input.is_loose;
    input_error += input.error;
    if (!std::isfinite(input.value)) {
      is_finite = false;
      breaks_promise |= is_forbidden(op, input.value);
    }
  }
  const double exact = function.value(call);
  const u64 bits = from_double(op.format, exact);
  call.result = to_double(op.format, bits);
  for (size_t i = function.arity; i < op.inputs.size(); ++i) {
    if (in[i].doubts != 0) input_error = INFINITY;
  }
  if (input_error == INFINITY) return unbounded(op, in, bits);
  if (!std::isfinite(call.result)) {
    is_finite = false;
    breaks_promise |= is_forbidden(op, call.result);
  }
  if (breaks_promise) return Scalar::poison();

  double error = function.slack != nullptr ? function.slack(call) : 0;
  // A result that is no number stays none, unless it is only an overflow that a build may avoid.
  if (!std::isfinite(call.result) && error != INFINITY) error = 0;
  if (is_loose) {
    const double spread = is_finite && function.spread != nullptr ? function.spread(call)
                                                                  : spread_to_corners(call, function, exact);
    if (spread != 0) error += spread + call.places(1);
  }
  // Hardware may flush what would round up to the smallest normal.
  if (op.has(kFlushesResult) && (error != 0 || call.result != 0) &&
      std::min(std::fabs(call.result), std::fabs(exact)) - error < least_normal(op.format))
    error += least_normal(op.format);
  if (error != 0) {
    if (!std::isfinite(rounded(op.format, std::fabs(call.result) + error))) return unbounded(op, in, bits);
    return Scalar::approximate(bits, op.format, error);
  }
  const bool is_loose_zero =
      call.result == 0 && (is_loose || function.has_loose_zero || op.has(kNoSignedZeros));
  return is_loose_zero || std::isnan(call.result) ? Scalar::approximate(bits, op.format, 0) : Scalar{bits};
}

}  // namespace lanediff::reference
