#include "reference/machine/operations/float_lanes.h"

#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/rules.h"
#include "reference/machine/wave.h"
#include "support/simd.h"

namespace lanediff::reference {
namespace {

enum class Arithmetic : u8 { Sum, Difference, Product, Fused, Unfused };

constexpr Errors kNoErrors{};

struct Input {
  const u64* __restrict bits;
  const double* __restrict errors;
  LaneMask near;
};

struct Outcome {
  LaneMask unusual = 0;
  LaneMask bounded = 0;
  LaneMask zero = 0;
};

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;

template <class T>
T float_in(u64 bits) {
  return std::bit_cast<T>(static_cast<Bits<T>>(bits));
}

double error_in(const Input& input, unsigned lane) {
  return (input.near & kLaneMasks[lane]) != 0 ? input.errors[lane] : 0.0;
}

// `kIsLax` is for reassociation, flushed denormals and zeros with no sign.
template <class T, Arithmetic kKind, bool kIsLax>
[[gnu::always_inline]] inline Outcome compute(u32 flags, const std::array<Input, 3> in, unsigned count,
                                              u64* __restrict bits, double* __restrict errors) {
  using enum Arithmetic;
  using Limits = std::numeric_limits<T>;
  constexpr bool kHasAddend = kKind >= Fused;
  constexpr double kLeast = Limits::min();
  const bool contracts = (flags & kContracts) != 0;
  const bool reassociates = (flags & kReassociates) != 0;
  const bool flushes = (flags & (kFlushesInputs | kFlushesResult)) != 0;
  const auto last_place = [=](double x) { return std::max(std::fabs(x), kLeast) * Limits::epsilon(); };
  const auto is_small_whole = [](double x) {
    return (std::fabs(x) <= 0.125 / Limits::epsilon()) & (x == std::trunc(x));
  };
  const auto is_tiny = [=](double x) { return (x != 0) & (std::fabs(x) < 2 * kLeast); };
  Outcome outcome;
  for (unsigned lane = 0; lane < count; ++lane) {
    const LaneMask own = kLaneMasks[lane];
    const auto error_of = [&](unsigned i) { return error_in(in[i], lane); };
    const T x = float_in<T>(in[0].bits[lane]);
    const T y = float_in<T>(in[1].bits[lane]);
    const T z = kHasAddend ? float_in<T>(in[2].bits[lane]) : 0;
    const T value = kKind == Sum          ? x + y
                    : kKind == Difference ? x - y
                    : kKind == Product    ? x * y
                                          : std::fma(x, y, z);
    const double a = x, b = y, c = z, result = value;
    const double place = last_place(result);

    bool is_unusual = false;
    double lost = 0;
    if constexpr (kKind == Product || kKind == Unfused) {
      const double product = x * y;
      lost = std::fabs(sizeof(T) == 4 ? a * b - product : std::fma(a, b, -product));
      if (sizeof(T) == 8) is_unusual = (a != 0) & (b != 0) & (std::fabs(product) < 0x1p-960);
    }
    double error = 0;
    if constexpr (kIsLax) {
      const double largest = kKind == Product
                                 ? result
                                 : std::max(std::fabs(kHasAddend ? a * b : a), std::fabs(kHasAddend ? c : b));
      const bool are_whole =
          is_small_whole(a) & is_small_whole(b) & is_small_whole(c) & is_small_whole(result);
      error = reassociates && !are_whole ? 4 * last_place(largest) : 0;
    }
    if (kKind == Product) error += contracts ? lost : 0;
    if (kKind == Unfused) error += lost != 0 ? lost + place : 0;
    const double spread = kKind < Product ? error_of(0) + error_of(1)
                                          : std::fabs(a) * error_of(1) + std::fabs(b) * error_of(0) +
                                                error_of(0) * error_of(1) + (kHasAddend ? error_of(2) : 0);
    error += spread != 0 ? spread + place : 0;
    is_unusual |= !(std::fabs(result) + error < Limits::max() / 2);
    if constexpr (kIsLax) {
      const bool may_underflow = ((error != 0) | (result != 0)) & (std::fabs(result) - error < 2 * kLeast);
      is_unusual |= flushes & (may_underflow | is_tiny(a) | is_tiny(b) | is_tiny(c) |
                               (kKind == Unfused && is_tiny(a * b)));
    }

    bits[lane] = std::bit_cast<Bits<T>>(value);
    errors[lane] = error;
    outcome.unusual |= own & -u64{is_unusual};
    outcome.bounded |= own & -u64{error != 0};
    outcome.zero |= own & -u64{result == 0};
  }
  return outcome;
}

// The lanes in which an fma takes a plain product as exact, as fma_rule says.
template <class T>
LaneMask taken_as_rounded(const Op& op, std::span<const Register* const> in, LaneMask lanes) {
  for (const Register* factor : in.first(2)) {
    for (const T unit : {T{1}, T{-1}}) lanes &= ~factor->lanes_with(std::bit_cast<Bits<T>>(unit), lanes);
  }
  return op.has(kReassociates) ? 0 : lanes;
}

template <class T, Arithmetic kKind>
[[gnu::always_inline]] inline void apply(const Op& op, std::span<const Register* const> in, Register& result,
                                         LaneMask active) {
  constexpr size_t kArity = kKind >= Arithmetic::Fused ? 3 : 2;
  alignas(32) std::array<LaneValues, kArity> spare;
  std::array<Input, 3> inputs{};
  LaneMask unusual = 0;
  LaneMask loose = 0;
  for (size_t i = 0; i < kArity; ++i) {
    LaneMask near = in[i]->format == op.format ? in[i]->near & active : 0;
    unusual |= in[i]->troubled() & ~near;
    if (kKind == Arithmetic::Fused && (near & in[i]->plain_products) != 0)
      near &= ~(in[i]->plain_products & taken_as_rounded<T>(op, in, active));
    inputs[i] = {in[i]->spread(spare[i]), near != 0 ? in[i]->errors->data() : kNoErrors.data(), near};
    loose |= near;
  }
  double* errors = result.room_for_errors().data();
  const Outcome outcome =
      op.has(kReassociates | kFlushesInputs | kFlushesResult)
          ? compute<T, kKind, true>(op.flags, inputs, span_of(active), result.values.data(), errors)
          : compute<T, kKind, false>(op.flags, inputs, span_of(active), result.values.data(), errors);
  unusual = (unusual | outcome.unusual) & active;
  result.start();
  result.format = op.format;
  const LaneMask loose_zeros = outcome.zero & (op.has(kNoSignedZeros) ? kAllBits : loose);
  result.doubtful = result.near = (outcome.bounded | loose_zeros) & active & ~unusual;
  if (op.rule == product_rule && !op.has(kReassociates | kNoInfinities))
    result.plain_products = outcome.bounded & result.near & ~loose;
  for (const unsigned lane : Each{unusual}) {
    std::array<Scalar, kArity> scalars;
    for (size_t i = 0; i < kArity; ++i) scalars[i] = in[i]->get(lane);
    result.set(lane, op.rule(op, scalars.data()));
  }
}

template <class T, Arithmetic kKind>
void run(Wave& wave, const Op& op) {
  static const FloatLanes best = SimdVersions<apply<T, kKind>>::best();
  const std::array in{&wave[op.inputs[0]], &wave[op.inputs[1]], &wave[op.inputs.back()]};
  const auto is_plain = [&](const Register* one) {
    return one->is_uniform && (one->troubled() & wave.active) == 0;
  };
  if (std::has_single_bit(wave.active) || std::ranges::all_of(in, is_plain)) return run_rule(wave, op);
  best(op, in, wave.result(op), wave.active);
}

bool has_only_bounds(const Register& input, const Op& op, LaneMask active) {
  return (input.troubled() & active & ~(input.format == op.input_format ? input.near : 0)) == 0;
}

void run_negation(Wave& wave, const Op& op) {
  const Register& input = wave[op.inputs[0]];
  if (input.is_uniform || !has_only_bounds(input, op, wave.active)) return run_rule(wave, op);
  Register& result = wave.result(op);
  result.held = 0;
  result.merge(input, wave.active);
  const u64 sign = sign_bit(op.format);
  for (u64& bits : result.values) bits ^= sign;
}

// Of values that are exact, or further apart than twice their bounds.
template <class T>
[[gnu::always_inline]] inline void compare(Wave& wave, const Op& op) {
  const Register& a = wave[op.inputs[0]];
  const Register& b = wave[op.inputs[1]];
  const LaneMask active = wave.active;
  if ((a.is_uniform && b.is_uniform) || !has_only_bounds(a, op, active) || !has_only_bounds(b, op, active))
    return run_rule(wave, op);
  alignas(32) std::array<LaneValues, 2> spare;
  const auto input_of = [&](const Register& one, LaneValues& room) {
    return Input{one.spread(room), (one.near & active) != 0 ? one.errors->data() : kNoErrors.data(),
                 one.near & active};
  };
  const std::array in{input_of(a, spare[0]), input_of(b, spare[1])};
  Register& result = wave.result(op);
  u64* __restrict holds = result.values.data();
  const u64 predicate = op.immediate;
  LaneMask close = 0;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    const double x = float_in<T>(in[0].bits[lane]);
    const double y = float_in<T>(in[1].bits[lane]);
    const double error = error_in(in[0], lane) + error_in(in[1], lane);
    holds[lane] = (predicate & (x == y ? 1 : x > y ? 2 : x < y ? 4 : 8)) != 0;
    const double margin = 2 * error +
                          4 * std::numeric_limits<T>::epsilon() * std::min(std::fabs(x), std::fabs(y)) +
                          std::numeric_limits<T>::min();
    close |= kLaneMasks[lane] &
             -u64{error != 0 && !(std::fabs(x - y) > margin &&
                                  std::fabs(x) + std::fabs(y) < std::numeric_limits<T>::max() / 2)};
  }
  result.start();
  for (const unsigned lane : Each{close & active})
    result.set(lane, op.rule(op, std::array{a.get(lane), b.get(lane)}.data()));
}

struct Implementation {
  FloatLanes lanes = nullptr;
  Run run = nullptr;
};

template <Arithmetic kKind>
Implementation for_format(const Op& op) {
  if (op.inputs.size() != (kKind >= Arithmetic::Fused ? 3 : 2)) return {};
  if (op.format == Format::Float) return {SimdVersions<apply<float, kKind>>::best(), run<float, kKind>};
  if (op.format == Format::Double) return {SimdVersions<apply<double, kKind>>::best(), run<double, kKind>};
  return {};
}

Implementation implementation_of(const Op& op) {
  if (op.rule == negate_rule && !op.has(kNoNans | kNoInfinities | kNoSignedZeros))
    return {.run = run_negation};
  if (op.rule == compare_floats_rule && !op.has(kNoNans | kNoInfinities | kFlushesInputs)) {
    if (op.input_format == Format::Float) return {.run = SimdVersions<compare<float>>::best()};
    if (op.input_format == Format::Double) return {.run = SimdVersions<compare<double>>::best()};
  }
  if (op.has(kMayBeDot) || op.format != op.input_format) return {};
  if (op.rule == float_rule<kSum>) return for_format<Arithmetic::Sum>(op);
  if (op.rule == float_rule<kDifference>) return for_format<Arithmetic::Difference>(op);
  if (op.rule == product_rule) return for_format<Arithmetic::Product>(op);
  if (op.rule == fma_rule) return for_format<Arithmetic::Fused>(op);
  if (op.rule == float_rule<kUnfusedProduct>) return for_format<Arithmetic::Unfused>(op);
  return {};
}

}  // namespace

FloatLanes float_lanes_for(const Op& op) { return implementation_of(op).lanes; }

Run float_run_for(const Op& op) { return implementation_of(op).run; }

}  // namespace lanediff::reference
