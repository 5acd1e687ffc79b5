// The float intrinsics that stand for one instruction each (Vega 7nm, chapter 12; RDNA 3, chapter 16).

#include <numbers>

#include "reference/machine/operations/aligned_sums.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

using X = const FloatCall&;
constexpr u32 kFlushes = kFlushesInputs | kFlushesResult;
constexpr double kTurn = 2 * std::numbers::pi;

// The double forms are only first guesses, as good as a float.
double estimate_slack(X x) {
  if (x.in[0].error != 0 && std::fabs(x[0]) <= x.in[0].error) return INFINITY;
  if (x[0] == 0 || std::isinf(x[0])) return 0;
  return x.op.format == Format::Double ? std::fabs(x.result) * 0x1p-23 : x.places(2);
}

double turn_slack(X x) {
  return std::fabs(x[0]) > 256 ? INFINITY : last_place(x.op.format, 16 + 64 * std::fabs(x[0]));
}

double turn_spread(X x) { return kTurn * x.in[0].error; }

double fraction(X x) {
  const double below_one = to_double(x.op.format, from_double(x.op.format, 1) - 1);
  return std::isfinite(x[0]) ? std::min(x[0] - std::floor(x[0]), below_one) : NAN;
}

double fraction_slack(X x) {
  const auto [least, most] = ends_of(x.in[0], x.op.format);
  return std::isinf(x[0]) || std::floor(least) < std::floor(most) ? INFINITY : 0;
}

double median(X x) { return std::fmax(std::fmin(x[0], x[1]), std::fmin(std::fmax(x[0], x[1]), x[2])); }

// What a NaN gives depends on the mode, and has changed between releases.
double median_slack(X x) { return std::isnan(x[0]) || std::isnan(x[1]) || std::isnan(x[2]) ? INFINITY : 0; }

double legacy_product(X x) { return x[0] == 0 || x[1] == 0 ? 0 : x[0] * x[1]; }

double legacy_fused_product(X x) { return x[0] == 0 || x[1] == 0 ? 0.0 + x[2] : kFusedProduct.value(x); }

double toward_zero(X x) {
  const u64 nearest = from_double(x.op.format, x[0]);
  const bool went_out = std::fabs(to_double(x.op.format, nearest)) > std::fabs(x[0]);
  return to_double(x.op.format, nearest - (went_out ? 1 : 0));
}

constexpr FloatFunction kReciprocal{1, [](X x) { return 1 / x[0]; }, estimate_slack};
constexpr FloatFunction kReciprocalRoot{1, [](X x) { return 1 / std::sqrt(x[0]); }, estimate_slack};
constexpr FloatFunction kRoot{1, [](X x) { return std::sqrt(x[0]); }, estimate_slack};
constexpr FloatFunction kSine{1, [](X x) { return std::sin(kTurn * x[0]); }, turn_slack, turn_spread};
constexpr FloatFunction kCosine{1, [](X x) { return std::cos(kTurn * x[0]); }, turn_slack, turn_spread};
constexpr FloatFunction kFraction{1, fraction, fraction_slack, nullptr, true};
constexpr FloatFunction kMedian{3, median, median_slack, nullptr, true};
constexpr FloatFunction kTowardZero{1, toward_zero};
constexpr FloatFunction kLegacyProduct{2, legacy_product, [](X x) { return kProduct.slack(x); }, nullptr,
                                       true};
constexpr FloatFunction kLegacyFusedProduct{3, legacy_fused_product,
                                            [](X x) { return kFusedProduct.slack(x); }, nullptr, true};

// Only the float forms flush denormals whatever the mode.
template <const FloatFunction& kFunction>
Scalar flushing_floats(const Op& op, const Scalar* in) {
  if (op.format != Format::Float || (op.flags & kFlushes) == kFlushes) return evaluate(op, in, kFunction);
  Op flushing = op;
  flushing.flags |= kFlushes;
  return evaluate(flushing, in, kFunction);
}

Scalar pack_toward_zero(const Op& op, const Scalar* in) {
  const Scalar& half = in[op.immediate];
  return evaluate(op, std::array{half, Scalar{}}.data(), kTowardZero);
}

template <bool kIsSigned>
Scalar pack_normalised(const Op& op, const Scalar* in) {
  const double value = to_double(Format::Float, in[op.immediate].bits);
  const double scaled =
      std::isnan(value) ? 0 : std::clamp(value, kIsSigned ? -1.0 : 0.0, 1.0) * (kIsSigned ? 32767 : 65535);
  const Scalar result = blurred(op, in, static_cast<i64>(std::nearbyint(scaled)));
  // The manual does not say how it rounds.
  return scaled == std::trunc(scaled) ? result
                                      : Scalar::partly(result.bits, op.mask(), result.doubts | kUnsettled);
}

Scalar pack_byte(const Op& op, const Scalar* in) {
  const double value = to_double(Format::Float, in[0].bits);
  const double clamped = std::isnan(value) ? 0 : std::clamp(value, 0.0, 255.0);
  const unsigned shift = 8 * (in[1].bits & 3);
  const Scalar result =
      blurred(op, in, (in[2].bits & ~(u64{0xff} << shift)) | static_cast<u64>(clamped) << shift);
  if (clamped == std::trunc(clamped)) return result;
  return Scalar::partly(result.bits, result.unknown | u64{0xff} << shift, result.doubts | kUnsettled);
}

// The manual leaves open where it rounds and flushes.
Scalar dot_of_halves(const Op& op, const Scalar* in) {
  Op widening = op;
  widening.flags |= kFlushesInputs;
  widening.inputs.resize(1);
  std::array<Scalar, 4> wide;
  for (size_t i = 0; i < wide.size(); ++i) wide[i] = evaluate(widening, &in[i], kConversion);
  Op step = op;
  step.input_format = op.format;
  step.flags = (step.flags & ~kMayBeDot) | kFlushes | kReassociates | kNoSignedZeros;
  step.inputs.resize(3);
  const Scalar first = evaluate(step, std::array{wide[0], wide[2], in[4]}.data(), kUnfusedProduct);
  Scalar sum = evaluate(step, std::array{wide[1], wide[3], first}.data(), kUnfusedProduct);
  const auto unit = [&](unsigned half) {
    return unit_of_product(least_normal(op.input_format), to_double(op.input_format, in[half].bits),
                           to_double(op.input_format, in[2 + half].bits));
  };
  sum = loosened(sum, op.format,
                 slack_of_pair(op.format, std::max(unit(0), unit(1)), to_double(op.format, in[4].bits),
                               to_double(op.format, sum.bits)));
  // The forms with a 16-bit result have no clamp.
  if (op.inputs.size() == 5 || in[5].bits == 0) return sum;
  return evaluate(step, std::array{sum, Scalar{}, Scalar{from_double(op.format, 1)}}.data(), kMedian);
}

// The three steps of a division do nothing special while both numbers are of a moderate size.
bool is_moderate(const Op& op, const Scalar& number) {
  const double magnitude = std::fabs(to_double(op.input_format, number.bits));
  const double limit = op.input_format == Format::Double  ? 0x1p300
                       : op.input_format == Format::Float ? 0x1p40
                                                          : 0x1p6;
  return magnitude < limit && magnitude > 1 / limit;
}

Scalar unsettled(const Op& op, const Scalar* in, u64 bits) {
  return Scalar::partly(bits, op.mask(), blurred(op, in, bits).doubts | kUnsettled);
}

Scalar division_scale(const Op& op, const Scalar* in) {
  const Scalar value = op.immediate == 1 ? Scalar{} : in[in[2].bits != 0 ? 0 : 1];
  return is_moderate(op, in[0]) && is_moderate(op, in[1]) ? blurred(op, in, value.bits)
                                                          : unsettled(op, in, value.bits);
}

Scalar division_product(const Op& op, const Scalar* in) {
  const Scalar result = evaluate(op, in, kFusedProduct);
  return in[3].bits == 0 ? result : unsettled(op, in, result.bits);
}

Scalar division_fixup(const Op& op, const Scalar* in) {
  const u64 sign = sign_bit(op.format);
  const bool is_plain = is_moderate(op, in[1]) && is_moderate(op, in[2]) &&
                        std::isfinite(to_double(op.format, in[0].bits)) && (in[1].doubts | in[2].doubts) == 0;
  if (!is_plain) {
    const double quotient = to_double(op.format, in[2].bits) / to_double(op.format, in[1].bits);
    return unsettled(op, in, from_double(op.format, quotient));
  }
  Scalar result = in[0];
  result.bits = (result.bits & ~sign) | ((in[1].bits ^ in[2].bits) & sign);
  return result;
}

// The fraction 2/pi in words of 32 bits, the highest first, by Ramanujan's series: its terms are
// (42n + 5) * C(2n, n)^3 / 2^(12n + 3).
using Fraction = std::array<u32, 42>;

Fraction two_over_pi() {
  const auto add_multiple = [](const Fraction& to, const Fraction& from, u64 factor) {
    Fraction sum;
    for (u64 i = sum.size(), carry = 0; i-- > 0; carry >>= 32) sum[i] = carry += to[i] + from[i] * factor;
    return sum;
  };
  Fraction sum{};
  Fraction term{1U << 29};
  for (u64 n = 0; term != Fraction{}; ++n) {
    sum = add_multiple(sum, term, 42 * n + 5);
    for (unsigned power = 0; power < 3; ++power) {
      for (u64 rest = 0; u32& word : term) {
        rest = rest << 32 | word;
        word = rest / (8 * (n + 1));
        rest %= 8 * (n + 1);
      }
      term = add_multiple({}, term, 2 * n + 1);
    }
  }
  return sum;
}

// The 53 bits of 2/pi that matter to one step of a sine's range reduction.
Scalar reduction_segment(const Op& op, const Scalar* in) {
  constexpr int kKnownBits = 1201;
  static const Fraction fraction = two_over_pi();
  const int exponent = static_cast<int>(bits(in[0].bits, 62, 52));
  const int first = static_cast<int>(in[1].bits & 31) * 53 + std::max(exponent - 1077, 0);
  u64 segment = 0;
  for (int at = first; at < first + 53; ++at)
    segment = segment << 1 | (at < kKnownBits && bit(fraction[at / 32], 31 - at % 32));
  const double value = std::ldexp(static_cast<double>(segment), -53 - first + (exponent >= 1968 ? 128 : 0));
  const bool is_sure = first + 53 < kKnownBits && std::isnormal(value);
  return (is_sure ? blurred : unsettled)(op, in, from_double(op.format, value));
}

constexpr auto kIntrinsics = std::to_array<NamedRule>({
    {"amdgcn.rcp", flushing_floats<kReciprocal>},
    {"amdgcn.rsq", flushing_floats<kReciprocalRoot>},
    {"amdgcn.sqrt", flushing_floats<kRoot>},
    {"amdgcn.sin", float_rule<kSine>},
    {"amdgcn.cos", float_rule<kCosine>},
    {"amdgcn.fract", float_rule<kFraction>},
    {"amdgcn.fmed3", float_rule<kMedian>},
    {"amdgcn.fmul.legacy", float_rule<kLegacyProduct>, kContracts},
    {"amdgcn.fma.legacy", float_rule<kLegacyFusedProduct>, kFlushes},
    {"amdgcn.fdiv.fast", float_rule<kQuotient>, kRough | kFlushes},
    {"amdgcn.cvt.pkrtz", pack_toward_zero},
    {"amdgcn.cvt.pknorm.i16", pack_normalised<true>},
    {"amdgcn.cvt.pknorm.u16", pack_normalised<false>},
    {"amdgcn.cvt.pk.u8.f32", pack_byte},
    {"amdgcn.fdot2", dot_of_halves},
    {"amdgcn.fdot2.f16.f16", dot_of_halves},
    {"amdgcn.fdot2.bf16.bf16", dot_of_halves},
    {"amdgcn.fdot2.f32.bf16", dot_of_halves},
    {"amdgcn.trig.preop", reduction_segment},
    {"amdgcn.div.scale", division_scale},
    {"amdgcn.div.fmas", division_product},
    {"amdgcn.div.fixup", division_fixup},
});

}  // namespace

std::span<const NamedRule> amdgpu_float_intrinsics() { return kIntrinsics; }

}  // namespace lanediff::reference
