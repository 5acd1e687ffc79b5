#include "isa/narrow_conversion.h"

#include "isa/lane_modifiers.h"

namespace lanediff {
namespace {

using WideOperand = std::array<Lanes, 32>;

void fetch(Lanes* to, const Registers& registers, const Operand& source) {
  if (source.kind == Operand::Kind::Vector) {
    std::copy_n(&registers.vector(source.reg), source.dwords, to);
  } else if (source.kind == Operand::Kind::Scalar) {
    for (unsigned i = 0; i < source.dwords; ++i) to[i].fill(registers.scalars[source.reg + i]);
  } else {
    for (unsigned i = 0; i < source.dwords; ++i) to[i].fill(source.uniform(registers));
  }
}

double source_value(const NarrowConversion& conversion, u32 code, u32 mode) {
  if (conversion.from) return conversion.from->value(code);
  const auto value = std::bit_cast<float>(code);
  return (mode & mode::kKeepF32InputDenormals) != 0 ? value : flushed(value);
}

u32 result_code(const NarrowConversion& conversion, double x, u32 mode, std::optional<u32> random) {
  if (!conversion.to) return bits_of(static_cast<float>(x));
  // FP16_OVFL makes an infinity finite in an 8-bit float, but not in f16.
  const bool can_saturate = conversion.to_width() == 8 || (conversion.to == kFloat16 && std::isfinite(x));
  return conversion.to->code(x, can_saturate && (mode & mode::kF16Overflow) != 0, random);
}

}  // namespace

void convert_narrow(Registers& registers, const Instruction& instruction) {
  const NarrowConversion& conversion = *instruction.opcode->conversion;
  const unsigned source_count = instruction.opcode->source_count();
  std::array<WideOperand, 3> sources;
  for (unsigned i = 0; i < source_count; ++i) {
    const SourceModifiers& modifiers = instruction.source_modifiers[0][i];
    fetch(sources[i].data(), registers, instruction.sources[i]);
    if (instruction.dpp && i == 0) permute(sources[0].data(), 1, *instruction.dpp, registers.exec());
    extract_part(sources[i][0], modifiers.part, false);
    apply_abs_and_neg(sources[i].data(), instruction.opcode->sources[i], modifiers);
  }
  WideOperand result;
  std::fill_n(result.begin(), instruction.result.dwords, Lanes{});
  for (const unsigned lane : LanesOf(registers.exec())) {
    const double scale =
        conversion.is_scaled ? block_scale(bits(sources[source_count - 1][0][lane], 30, 23)) : 1;
    // The scale belongs to the narrower value.
    const double factor = conversion.to_width() < conversion.from_width() ? 1 / scale : scale;
    std::optional<u32> random;
    if (conversion.is_stochastic) random = sources[conversion.value_sources][0][lane];
    for (unsigned i = 0; i < conversion.count; ++i) {
      const u32 code = packed_item(sources[i % conversion.value_sources].data(), lane,
                                   i / conversion.value_sources, conversion.from_width());
      const double value = source_value(conversion, code, registers.mode) * factor;
      set_packed_item(result.data(), lane, i, conversion.to_width(),
                      result_code(conversion, value, registers.mode, random));
      if (random) random = next_random(*random);
    }
  }
  Lanes* destination = &registers.vector(instruction.result.reg);
  place_part(result[0], *destination, instruction.result_modifiers);
  for (unsigned i = 0; i < instruction.result.dwords; ++i)
    merge(destination[i], result[i], instruction.lanes_written(registers));
}

}  // namespace lanediff
