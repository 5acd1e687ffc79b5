#include "isa/float_results.h"

#include "isa/lane_modifiers.h"

namespace lanediff {
namespace {

// A float's encoding, for the steps that must not go through the host's arithmetic.
struct Encoding {
  explicit Encoding(Type type)
      : width(type == Type::F16   ? 16
              : type == Type::F32 ? 32
                                  : 64),
        mantissa_bits(type == Type::F16   ? 10
                      : type == Type::F32 ? 23
                                          : 52) {}

  u64 sign() const { return u64{1} << (width - 1); }
  u64 infinity() const { return sign() - (u64{1} << mantissa_bits); }
  u64 quiet_bit() const { return u64{1} << (mantissa_bits - 1); }
  u64 magnitude(const u32* lane) const { return read(lane) & (sign() - 1); }
  bool is_nan(const u32* lane) const { return magnitude(lane) > infinity(); }
  u64 read(const u32* lane) const {
    return width == 64 ? LaneValue<u64>::read(lane) : *lane & low_bits(width);
  }
  void write(u32* lane, u64 value) const {
    if (width == 64) return LaneValue<u64>::write(lane, value);
    *lane = static_cast<u32>(value);
  }

  unsigned width;
  unsigned mantissa_bits;
};

// A product that only the coarser steps of the denormals round up to the smallest normal is tiny all the
// same. Twice the product lies in the normal range, and so shows it.
[[gnu::noinline]] void flush_tiny_products(Lanes& result, const Instruction& instruction,
                                           LaneArguments arguments) {
  constexpr float kSmallest = FloatFormat<float>::kSmallestNormal;
  std::array<Lanes, 3> doubled{};
  for (unsigned i = 0; i < instruction.opcode->source_count(); i += 2) {
    for (unsigned lane = 0; lane < arguments.wave_size; ++lane)
      doubled[i][lane] = bits_of(2 * LaneValue<float>::read(arguments.sources[i] + lane));
    arguments.sources[i] = doubled[i].data();
  }
  arguments.result = doubled[1].data();
  instruction.kernel(arguments);
  for (unsigned lane = 0; lane < arguments.wave_size; ++lane) {
    if (std::fabs(std::bit_cast<float>(result[lane])) == kSmallest &&
        std::fabs(std::bit_cast<float>(doubled[1][lane])) < 2 * kSmallest)
      result[lane] &= 0x80000000;
  }
}

// It scales a result that is already rounded and flushed. That loses a zero's sign, but an underflow of its
// own keeps the sign.
[[gnu::noinline]] void apply_omod(Lanes* value, Type type, unsigned omod) {
  const double factor = std::array{1.0, 2.0, 4.0, 0.5}[omod];
  const double smallest = type == Type::F16   ? FloatFormat<F16>::kSmallestNormal
                          : type == Type::F32 ? FloatFormat<float>::kSmallestNormal
                                              : FloatFormat<double>::kSmallestNormal;
  change_floats(value, type, [&](double x) {
    if (std::fabs(x) < smallest) return 0.0;
    return std::fabs(x) < smallest / factor ? std::copysign(0.0, x) : x * factor;
  });
}

LANEDIFF_INLINE void apply_modifiers(Lanes* value, const Instruction& instruction, u32 mode) {
  const Type type = instruction.opcode->result.type;
  const ResultModifiers& modifiers = instruction.result_modifiers;
  const bool flushes = (mode & output_denormal_bit(type)) == 0;
  const bool is_allowed =
      (flushes || instruction.opcode->has(Trait::AlwaysTakesOmod)) && (mode & mode::kIeee) == 0;
  if (modifiers.omod != 0 && (is_allowed || (mode & mode::kAlwaysTakesOmod) != 0))
    apply_omod(value, type, modifiers.omod);
  if (modifiers.clamp) {
    const bool keeps_nan = (mode & mode::kDx10Clamp) == 0;
    change_floats(value, type, [&](double x) {
      return x > 0 ? std::min(x, 1.0) : keeps_nan && std::isnan(x) ? x : 0.0;
    });
  }
  if (flushes) flush_denormals(value, type);
}

// MODE.FP16_OVFL. Rounded toward zero, an overflow gives the largest f16, and a true infinity stays one.
// The pole of a function, such as the logarithm of 0, counts as an overflow.
[[gnu::noinline]] void clamp_f16_overflow(Lanes& result, const Instruction& instruction,
                                          LaneArguments arguments, u32 mode) {
  Lanes truncated{};
  arguments.result = truncated.data();
  const HostRounding toward_zero(mode::kRoundOther, instruction.opcode->result);
  instruction.kernel(arguments);
  const auto is_infinite = [](u32 half) { return (half & 0x7fff) == Half::kInfinity; };
  for (unsigned lane = 0; instruction.op_class == OpClass::Trans && lane < arguments.wave_size; ++lane) {
    if (is_infinite(truncated[lane]) && !is_infinite(arguments.sources[0][lane])) --truncated[lane];
  }
  apply_modifiers(&truncated, instruction, mode);
  for (unsigned lane = 0; lane < arguments.wave_size; ++lane) {
    if (is_infinite(result[lane])) result[lane] = truncated[lane];
  }
}

// The first NaN among the sources comes out, and only IEEE mode makes it quiet. An invalid product comes
// before the addend.
[[gnu::noinline]] void choose_nans(Lanes* result, const Instruction& instruction, LaneArguments arguments,
                                   u32 mode, u64 lanes) {
  const Opcode& opcode = *instruction.opcode;
  const Encoding from(opcode.sources[0].type);
  const Encoding to(opcode.result.type);
  const auto sources = arguments.sources;
  std::array<Lanes, 2> product{};
  if (opcode.source_count() == 3) {
    static constexpr std::array<Lanes, 2> kZero{};
    arguments.sources[2] = kZero[0].data();
    arguments.result = product[0].data();
    instruction.kernel(arguments);
  }
  for (const unsigned lane : LanesOf(lanes)) {
    if (!to.is_nan(result->data() + lane)) continue;
    const bool is_addend = opcode.source_count() == 3 && !to.is_nan(product[0].data() + lane);
    const bool is_second = opcode.source_count() > 1 && !from.is_nan(sources[0] + lane);
    const u32* chosen = sources[is_addend ? 2 : is_second ? 1 : 0] + lane;
    const u64 nan =
        from.is_nan(chosen) ? from.read(chosen) : from.sign() | from.infinity() | from.quiet_bit();
    u64 payload = (nan & low_bits(from.mantissa_bits)) >> (from.mantissa_bits - to.mantissa_bits);
    if ((mode & mode::kIeee) != 0 || payload == 0) payload |= to.quiet_bit();
    to.write(result->data() + lane, ((nan & from.sign()) != 0 ? to.sign() : 0) | to.infinity() | payload);
  }
}

LANEDIFF_INLINE void finish(Lanes* result, const Instruction& instruction, const LaneArguments& arguments,
                            u32 mode, u64 lanes) {
  const Opcode& opcode = *instruction.opcode;
  const Type type = opcode.result.type;
  if (type == Type::F32 && opcode.has(Trait::Multiplies) && (mode & mode::kKeepF32OutputDenormals) == 0 &&
      any_magnitude(*result, 0x80000000, arguments.wave_size,
                    [](u32 magnitude) { return magnitude == 0x00800000; }))
    flush_tiny_products(*result, instruction, arguments);
  apply_modifiers(result, instruction, mode);
  if ((mode & instruction.mode_bits & mode::kF16Overflow) != 0)
    clamp_f16_overflow(*result, instruction, arguments, mode);
  if (opcode.has(Trait::PassesNans) && may_hold_nan(result, type, arguments.wave_size))
    choose_nans(result, instruction, arguments, mode, lanes);
}

}  // namespace

void finish_float_result(Lanes* result, const Instruction& instruction, const LaneArguments& arguments,
                         u32 mode, u64 lanes) {
  static const auto best = SimdVersions<finish>::best();
  best(result, instruction, arguments, mode, lanes);
}

}  // namespace lanediff
