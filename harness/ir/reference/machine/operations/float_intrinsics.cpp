// LLVM's float intrinsics. The bounds allow for every release's expansion of them.

#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

using X = const FloatCall&;

bool is_denormal(X x) { return x[0] != 0 && std::fabs(x[0]) < least_normal(x.op.format); }

double root_slack(X x) {
  if (is_denormal(x) && x.op.format == Format::Float) return x[0] < 0 ? INFINITY : x.result;
  if (x[0] == 0) return 0;
  if (x.op.has(kRough | kContracts | kReassociates)) return x.places(4);
  return std::fma(x.result, x.result, -x[0]) == 0 ? 0 : x.places(1);
}

// Results near the ends of the range are flushed, or overflow a little sooner or later.
double exponential_slack(X x, double exponent) {
  if (!std::isfinite(exponent)) return 0;
  if (std::isinf(x.result)) return exponent < 2 * -std::log2(least_normal(x.op.format)) ? INFINITY : 0;
  return x.places(4 + 2 * std::fabs(exponent)) + least_normal(x.op.format);
}

double logarithm_slack(X x) { return is_denormal(x) ? INFINITY : x.places(4) + last_place(x.op.format, 2); }

double wave_slack(X x) {
  return std::fabs(x[0]) > 1000 ? INFINITY : last_place(x.op.format, 16 + 8 * std::fabs(x[0]));
}

double input_error(X x) { return x.in[0].error; }

// The backend takes exp2(y * log2(x)), whatever the signs.
double power_slack(X x) {
  if (!(x[0] > 0) || is_denormal(x) || !std::isfinite(x[0]) || !std::isfinite(x[1])) return INFINITY;
  return exponential_slack(x, 4 * std::fabs(x[1]) * (1 + std::fabs(std::log2(x[0]))));
}

template <bool kTakesGreater>
double extreme_or_nan(X x) {
  return std::isnan(x[0]) || std::isnan(x[1]) ? NAN : (kTakesGreater ? kGreater : kLesser).value(x);
}

constexpr FloatFunction kRoot{1, [](X x) { return std::sqrt(x[0]); }, root_slack};
constexpr FloatFunction kFloor{1, [](X x) { return std::floor(x[0]); }};
constexpr FloatFunction kCeiling{1, [](X x) { return std::ceil(x[0]); }};
constexpr FloatFunction kTruncated{1, [](X x) { return std::trunc(x[0]); }};
constexpr FloatFunction kNearestEven{1, [](X x) { return std::nearbyint(x[0]); }};
constexpr FloatFunction kNearestAway{1, [](X x) { return std::round(x[0]); }};
constexpr FloatFunction kMinimum{2, extreme_or_nan<false>};
constexpr FloatFunction kMaximum{2, extreme_or_nan<true>};
constexpr FloatFunction kExp{1, [](X x) { return std::exp(x[0]); },
                             [](X x) { return exponential_slack(x, 1.5 * x[0]); }};
constexpr FloatFunction kExp2{1, [](X x) { return std::exp2(x[0]); },
                              [](X x) { return exponential_slack(x, x[0]); }};
constexpr FloatFunction kExp10{1, [](X x) { return std::pow(10.0, x[0]); },
                               [](X x) { return exponential_slack(x, 3.4 * x[0]); }};
constexpr FloatFunction kLog{1, [](X x) { return std::log(x[0]); }, logarithm_slack};
constexpr FloatFunction kLog2{1, [](X x) { return std::log2(x[0]); }, logarithm_slack};
constexpr FloatFunction kLog10{1, [](X x) { return std::log10(x[0]); }, logarithm_slack};
constexpr FloatFunction kSine{1, [](X x) { return std::sin(x[0]); }, wave_slack, input_error};
constexpr FloatFunction kCosine{1, [](X x) { return std::cos(x[0]); }, wave_slack, input_error};
constexpr FloatFunction kPower{2, [](X x) { return std::pow(x[0], x[1]); }, power_slack};

// LLVM leaves the order of its products open, and the backend may use pow.
Scalar integer_power(const Op& op, const Scalar* in) {
  const Scalar exponent = blurred(op, in, from_double(op.format, static_cast<i32>(in[1].bits)));
  return evaluate(op, std::array{in[0], in[1].doubts == 0 ? Scalar{exponent.bits} : exponent}.data(), kPower);
}

// Clears the sign, or takes that of the second input.
Scalar with_sign(const Op& op, const Scalar* in) {
  const u64 sign = sign_bit(op.format);
  Scalar source = op.inputs.size() == 2 ? in[1].as_bits() : Scalar{};
  if (op.inputs.size() == 2 && op.has(kNoSignedZeros) && to_double(op.format, source.bits) == 0)
    source = Scalar::partly(source.bits, sign, source.doubts | kUnsettled);
  // This applies the flags.
  Scalar result = negate_rule(op, in);
  if (result.is_poison() || source.is_poison()) return Scalar::poison();
  result.bits = (result.bits & ~sign) | (source.bits & sign);
  if (result.doubts == kApproximate && (source.unknown & sign) == 0) {
    const bool is_settled =
        result.error == 0 && !std::isnan(to_double(op.format, result.bits)) && !op.has(kNoSignedZeros);
    return is_settled ? Scalar{result.bits} : result;
  }
  result = result.as_bits();
  return Scalar::partly(result.bits, (result.unknown & (sign - 1)) | (source.unknown & sign),
                        result.doubts | source.doubts);
}

Scalar scaled(const Op& op, const Scalar* in) {
  // It keeps its room for the inputs from lane to lane.
  thread_local Op scaling;
  scaling = op;
  scaling.immediate = std::clamp<i64>(static_cast<i32>(in[1].bits), -5000, 5000);
  static constexpr FloatFunction kScaled{1, [](X x) {
                                           const auto exponent = static_cast<int>(x.op.immediate);
                                           return exponent > -1000 && exponent < 1000
                                                      ? x[0] * Half::power_of_two(exponent)
                                                      : std::ldexp(x[0], exponent);
                                         }};
  return evaluate(scaling, in, kScaled);
}

int exponent_of(double value) {
  int exponent = 0;
  if (std::isfinite(value)) std::frexp(value, &exponent);
  return exponent;
}

bool has_one_exponent(const Interval& input, Format format) {
  const auto [least, most] = ends_of(input, format);
  return input.error == 0 || (least * most > 0 && exponent_of(least) == exponent_of(most));
}

Scalar mantissa(const Op& op, const Scalar* in) {
  static constexpr FloatFunction kMantissa{
      1, [](X x) { return std::ldexp(x[0], -exponent_of(x[0])); },
      [](X x) { return has_one_exponent(x.in[0], x.op.format) ? 0.0 : INFINITY; }};
  return evaluate(op, in, kMantissa);
}

// AMDGPU's is 0 for what is no number, and LLVM's is left open.
template <bool kIsOpenForSpecials>
Scalar exponent(const Op& op, const Scalar* in) {
  const Interval input = read_float(op, in[0]);
  const u64 bits = exponent_of(input.value) & op.mask();
  if (input.error == INFINITY) return blurred(op, in, bits);
  if (kIsOpenForSpecials && !std::isfinite(input.value)) return Scalar::partly(bits, op.mask(), kArbitrary);
  return Scalar::partly(bits, has_one_exponent(input, op.input_format) ? 0 : op.mask(), kUnsettled);
}

// The bit of LLVM's class mask, which is AMDGPU's too.
unsigned class_of(Format format, double value, bool is_quiet) {
  if (std::isnan(value)) return is_quiet ? 1 : 0;
  const double magnitude = std::fabs(value);
  const unsigned size = std::isinf(value)                   ? 3
                        : magnitude >= least_normal(format) ? 2
                        : magnitude != 0                    ? 1
                                                            : 0;
  return std::signbit(value) ? 5 - size : 6 + size;
}

Scalar is_in_class(const Op& op, const Scalar* in) {
  const Format format = op.input_format;
  const Interval input = interval_of(in[0], format);
  const bool is_quiet = bit(in[0].bits, mantissa_bits(format) - 1);
  const u64 holds = bit(in[1].bits, class_of(format, input.value, is_quiet));
  if (input.error == INFINITY || in[1].doubts != 0) return blurred(op, in, holds);
  if (in[0].doubts == 0) return {holds};
  const auto [least, most] = ends_of(input, format);
  const u64 possible = std::isnan(input.value) ? 3
                                               : low_bits(class_of(format, most, true) + 1) &
                                                     ~low_bits(class_of(format, least, true));
  return Scalar::partly(holds, (possible & in[1].bits) != 0 && (possible & ~in[1].bits) != 0, kUnsettled);
}

// A value out of range is left open.
template <const FloatFunction& kRounding>
Scalar round_to_integer(const Op& op, const Scalar* in) {
  Op step = op;
  step.format = op.input_format;
  step.width = op.input_width;
  const Scalar whole = evaluate(step, in, kRounding);
  step = op;
  step.immediate = 1;
  const Scalar result = float_to_integer_rule(step, &whole);
  return result.is_poison() && !whole.is_poison() ? Scalar::partly(0, op.mask(), kArbitrary) : result;
}

constexpr auto kIntrinsics = std::to_array<NamedRule>({
    {"fma", fma_rule},
    {"fmuladd", float_rule<kUnfusedProduct>},
    {"sqrt", float_rule<kRoot>},
    {"floor", float_rule<kFloor>},
    {"ceil", float_rule<kCeiling>},
    {"trunc", float_rule<kTruncated>},
    {"rint", float_rule<kNearestEven>},
    {"nearbyint", float_rule<kNearestEven>},
    {"roundeven", float_rule<kNearestEven>},
    {"round", float_rule<kNearestAway>},
    {"lrint", round_to_integer<kNearestEven>},
    {"llrint", round_to_integer<kNearestEven>},
    {"lround", round_to_integer<kNearestAway>},
    {"llround", round_to_integer<kNearestAway>},
    {"canonicalize", float_rule<kConversion>},
    {"minnum", extreme_number_rule<false>},
    {"maxnum", extreme_number_rule<true>},
    {"minimum", float_rule<kMinimum>},
    {"maximum", float_rule<kMaximum>},
    {"minimumnum", float_rule<kLesser>},
    {"maximumnum", float_rule<kGreater>},
    {"fabs", with_sign},
    {"copysign", with_sign},
    {"exp", float_rule<kExp>},
    {"exp2", float_rule<kExp2>},
    {"exp10", float_rule<kExp10>},
    {"log", float_rule<kLog>},
    {"log2", float_rule<kLog2>},
    {"log10", float_rule<kLog10>},
    {"sin", float_rule<kSine>},
    {"cos", float_rule<kCosine>},
    {"sincos",
     [](const Op& op, const Scalar* in) { return evaluate(op, in, op.immediate == 0 ? kSine : kCosine); }},
    {"pow", float_rule<kPower>},
    {"powi", integer_power},
    {"ldexp", scaled},
    {"frexp",
     [](const Op& op, const Scalar* in) { return (op.immediate == 0 ? mantissa : exponent<true>)(op, in); }},
    {"is.fpclass", is_in_class},
    {"fptosi.sat", saturate_to_integer_rule<true>},
    {"fptoui.sat", saturate_to_integer_rule<false>},
    {"amdgcn.class", is_in_class},
    {"amdgcn.ldexp", scaled},
    {"amdgcn.frexp.mant", mantissa},
    {"amdgcn.frexp.exp", exponent<false>},
    {"amdgcn.exp2", float_rule<kExp2>, kFlushesInputs | kFlushesResult},
    {"amdgcn.log", float_rule<kLog2>},
    {"amdgcn.fmad.ftz", float_rule<kUnfusedProduct>, kFlushesInputs | kFlushesResult},
});

}  // namespace

Scalar exclude_classes_rule(const Op& op, const Scalar* in) {
  const Scalar is_excluded = is_in_class(op, in);
  return is_excluded.doubts == 0 && is_excluded.bits != 0 ? Scalar::poison() : in[0];
}

std::span<const NamedRule> float_intrinsics() { return kIntrinsics; }

}  // namespace lanediff::reference
