#include "isa/vector_execution.h"

#include "isa/float_results.h"
#include "isa/lane_modifiers.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr unsigned kWidestOperand = 32;
using WideOperand = std::array<Lanes, kWidestOperand>;

// The plain lane loop is right in this mode. Without IEEE mode, a signalling NaN must stay one.
constexpr u32 kPlainMode = mode::kLikeHost | mode::kIeee;

LANEDIFF_INLINE LaneArguments arguments_for(const Registers& registers, const Instruction& instruction,
                                            Lanes* result) {
  return {.result = result->data(),
          .flags = instruction.flag_source.uniform(registers),
          .wave_size = registers.wave_size,
          .mode = registers.mode,
          .immediate = instruction.immediate};
}

LANEDIFF_INLINE void commit(Registers& registers, const Operand& result, const Lanes* value, u64 lanes) {
  for (unsigned i = 0; i < result.dwords; ++i) copy_lanes(registers.vector(result.reg + i), value[i], lanes);
}

LANEDIFF_INLINE void fetch(Lanes* to, const Registers& registers, const Operand& source) {
  if (source.kind == Operand::Kind::Vector) {
    std::copy_n(&registers.vector(source.reg), source.dwords, to);
  } else {
    broadcast(to, source.uniform(registers), source.dwords);
    for (unsigned i = 2; i < source.dwords; ++i) to[i] = to[i % 2];
  }
}

LANEDIFF_INLINE void modify_source(Lanes* value, OperandType type, const SourceModifiers& modifiers,
                                   u32 mode) {
  if (modifiers.part == Part::SecondDword) value[0] = value[1];
  extract_part(value[0], modifiers.part, modifiers.sign_extends);
  if (modifiers.widens) {
    if ((mode & mode::kKeepOtherInputDenormals) == 0) flush_denormals(value, Type::F16);
    widen_halves(value[0]);
  }
  apply_abs_and_neg(value, type, modifiers);
  if (type.is_float() && (mode & input_denormal_bit(type.type)) == 0) flush_denormals(value, type.type);
}

// Runs the lane kernel once, and returns its flags. `half` is 1 for the high half of a packed instruction.
LANEDIFF_INLINE u64 compute(const Registers& registers, const Instruction& instruction, unsigned half,
                            Lanes* result) {
  const Opcode& opcode = *instruction.opcode;
  // Modes that do not concern this instruction count as the host's.
  u32 mode = registers.mode | (mode::kLikeHost & ~instruction.mode_bits);
  if (opcode.has(Trait::FlushesDenormals)) mode &= ~mode::kLikeHost;
  LaneArguments arguments = arguments_for(registers, instruction, result);
  std::array<WideOperand, 3> sources;
  for (unsigned i = 0; i < 3 && instruction.sources[i]; ++i) {
    // Most sources are registers as they stand, or the upper one of a pair.
    SourceModifiers modifiers = instruction.source_modifiers[half][i];
    const unsigned dword = modifiers.part == Part::SecondDword ? 1 : 0;
    if (dword != 0) modifiers.part = Part::Whole;
    const OperandType type = opcode.sources[i];
    if (instruction.sources[i].kind == Operand::Kind::Vector && modifiers == SourceModifiers{} &&
        !instruction.dpp && !opcode.has(Trait::PairedSources) &&
        (!type.is_float() || (mode & input_denormal_bit(type.type)) != 0) &&
        dword < instruction.sources[i].dwords) {
      arguments.sources[i] = registers.vector(instruction.sources[i].reg + dword).data();
      continue;
    }
    Lanes* value = sources[i].data();
    fetch(value, registers, instruction.sources[i]);
    if (instruction.dpp && i == opcode.dpp_source()) {
      permute(value, instruction.sources[i].dwords, *instruction.dpp, registers.exec());
    }
    const bool is_pair = i < 2 && opcode.has(Trait::PairedSources);
    if (is_pair) value[1] = value[0];
    for (unsigned part = 0; part <= static_cast<unsigned>(is_pair); ++part) {
      modify_source(value + part, opcode.sources[i], instruction.source_modifiers[half + part][i], mode);
    }
    if (is_pair) place_part(value[1], value[0], {Part::Word1, ResultModifiers::Rest::Keep});
    arguments.sources[i] = value[is_pair ? 1 : 0].data();
  }
  const HostRounding rounding(mode & instruction.mode_bits, opcode.result);
  const u64 flags = instruction.kernel(arguments);
  const bool is_finished = !instruction.result_modifiers.clamp && instruction.result_modifiers.omod == 0 &&
                           ((mode ^ kPlainMode) & (instruction.mode_bits | mode::kLikeHost)) == 0 &&
                           !opcode.has(Trait::PassesNans);
  if (opcode.result.is_float() && !is_finished)
    finish_float_result(result, instruction, arguments, mode,
                        opcode.has(Trait::ScalarFloat) ? 1 : registers.exec());
  return flags;
}

LANEDIFF_INLINE void execute_with_modifiers(Registers& registers, const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  WideOperand result;
  // Lanes past a short wave are never computed.
  for (unsigned i = 0; i < instruction.result.dwords && registers.wave_size < kMaxLanes; ++i)
    result[i].fill(0);
  u64 flags = 0;
  for (unsigned half = 0; half <= static_cast<unsigned>(opcode.has(Trait::Packed)); ++half) {
    flags = compute(registers, instruction, half, &result[half]);
  }
  const Lanes* value = result.data();
  if (opcode.has(Trait::Packed) && opcode.result.is_16_bit()) {
    place_part(result[1], result[0], {Part::Word1, ResultModifiers::Rest::Keep});
    value = &result[1];
  } else if (instruction.result) {
    place_part(result[0], registers.vector(instruction.result.reg), instruction.result_modifiers);
  }
  const u64 written = instruction.lanes_written(registers);
  commit(registers, instruction.result, value, written);
  flags &= written;
  if (instruction.flag_result) instruction.flag_result.set_uniform(registers, flags);
  if (opcode.has(Trait::WritesExec))
    Operand::of(kExec, instruction.mask_dwords).set_uniform(registers, flags);
}

// The first lane stands for the scalar unit.
LANEDIFF_INLINE void execute_on_scalars(Registers& registers, const Instruction& instruction) {
  Lanes result{};
  const u64 flags = compute(registers, instruction, 0, &result);
  if (instruction.result) instruction.result.set_uniform(registers, result[0]);
  if (instruction.flag_result) registers.scalars[kScc] = flags & 1;
}

const Execute& with_modifiers() {
  static const Execute execute = SimdVersions<execute_with_modifiers>::best();
  return execute;
}

// Nearly every instruction: the kernel reads and, under a full EXEC, writes the registers in place. The shape
// of its operands is known at compile time, so that little stands between one kernel and the next.
template <unsigned SourceCount, unsigned ResultDwords, bool HasScalarSource>
LANEDIFF_INLINE void execute_plain(Registers& registers, const Instruction& instruction) {
  if (((registers.mode ^ kPlainMode) & instruction.mode_bits) != 0) [[unlikely]] {
    with_modifiers()(registers, instruction);
    return;
  }
  const u64 exec = registers.exec();
  const bool in_place = ResultDwords != 0 && exec == registers.all_lanes;
  std::array<Lanes, 2> spare;
  Lanes* const result = &registers.vector(ResultDwords != 0 ? instruction.result.reg : kVgpr0);
  LaneArguments arguments = arguments_for(registers, instruction, in_place ? result : spare.data());
  std::array<Lanes, HasScalarSource ? 2 * SourceCount : 0> scalars;
  for (unsigned i = 0; i < SourceCount; ++i) {
    const Operand& source = instruction.sources[i];
    if (source.kind == Operand::Kind::Vector) {
      arguments.sources[i] = registers.vector(source.reg).data();
    } else if (!HasScalarSource || source.kind == Operand::Kind::Constant) {
      arguments.sources[i] = (*instruction.constants)[2 * i].data();
    } else {
      broadcast(&scalars[2 * i], source.uniform(registers), source.dwords, registers.wave_size);
      arguments.sources[i] = scalars[2 * i].data();
    }
  }
  const u64 flags = exec != 0 ? instruction.kernel(arguments) : 0;
  if (!in_place && exec != 0) {
    for (unsigned i = 0; i < ResultDwords; ++i) merge(result[i], spare[i], exec, registers.wave_size);
  }
  if (instruction.flag_result) instruction.flag_result.set_uniform(registers, flags & exec);
}

// One half of one source, in place if nothing changes it.
LANEDIFF_INLINE const u32* modified_source(const Registers& registers, const Instruction& instruction,
                                           unsigned half, unsigned index, Lanes* spare) {
  const Operand& source = instruction.sources[index];
  const SourceModifiers& modifiers = instruction.source_modifiers[half][index];
  const OperandType type = instruction.opcode->sources[index];
  const bool is_second = modifiers.part == Part::SecondDword;
  if (source.kind == Operand::Kind::Vector) {
    const Lanes* value = &registers.vector(source.reg + is_second);
    if (modifiers.part >= Part::Whole && !modifiers.abs && !modifiers.neg) return value->data();
    spare[0] = value[0];
    if (source.dwords == 2 && !is_second) spare[1] = value[1];
  } else {
    broadcast(spare, source.uniform(registers) >> (is_second ? 32 : 0), is_second ? 1 : source.dwords);
  }
  extract_part(spare[0], modifiers.part, modifiers.sign_extends);
  apply_abs_and_neg(spare, type, modifiers);
  return spare->data();
}

// Most of the rest: only the sources have modifiers. `Halves` is 2 for a pair of f32.
template <unsigned Halves>
LANEDIFF_INLINE void execute_with_source_modifiers(Registers& registers, const Instruction& instruction) {
  if (((registers.mode ^ kPlainMode) & instruction.mode_bits) != 0) [[unlikely]]
    return with_modifiers()(registers, instruction);
  const Opcode& opcode = *instruction.opcode;
  const u64 exec = registers.exec();
  std::array<Lanes, 2> result;
  std::array<Lanes, 6> spare;
  u64 flags = 0;
  for (unsigned half = 0; half < Halves; ++half) {
    LaneArguments arguments = arguments_for(registers, instruction, &result[half]);
    for (unsigned i = 0; i < 3 && instruction.sources[i]; ++i)
      arguments.sources[i] = modified_source(registers, instruction, half, i, &spare[2 * i]);
    flags = instruction.kernel(arguments);
    if (opcode.has(Trait::PassesNans) && may_hold_nan(&result[half], opcode.result.type, registers.wave_size))
      return with_modifiers()(registers, instruction);
  }
  commit(registers, instruction.result, result.data(), exec);
  if (instruction.flag_result) instruction.flag_result.set_uniform(registers, flags & exec);
}

template <size_t... Shape>
auto plain_executors(std::index_sequence<Shape...>) {
  return std::array<Execute, sizeof...(Shape)>{
      SimdVersions<execute_plain<Shape / 6 + 1, Shape / 2 % 3, Shape % 2 != 0>>::best()...};
}

void prepare_plain(Instruction& instruction) {
  std::shared_ptr<std::array<Lanes, 6>> constants;
  bool has_scalar_source = false;
  for (unsigned i = 0; i < 3; ++i) {
    const Operand& source = instruction.sources[i];
    has_scalar_source |= source.kind == Operand::Kind::Scalar || source.kind == Operand::Kind::IsZero;
    if (source.kind != Operand::Kind::Constant) continue;
    if (!constants) constants = std::make_shared<std::array<Lanes, 6>>();
    broadcast(&(*constants)[2 * i], source.constant, source.dwords);
  }
  instruction.constants = std::move(constants);
  static const auto executors = plain_executors(std::make_index_sequence<18>());
  instruction.execute = executors[(instruction.opcode->source_count() - 1) * 6 +
                                  instruction.result.dwords * 2 + has_scalar_source];
}

u32 mode_bits_of(const Opcode& opcode) {
  u32 denormals = 0;
  u32 others = 0;
  for (const OperandType& source : opcode.sources) {
    if (source.is_float() && !opcode.has(Trait::KeepsDenormalInputs))
      denormals |= input_denormal_bit(source.type);
  }
  if (opcode.has(Trait::MixedPrecision)) denormals |= input_denormal_bit(Type::F16);
  if (opcode.result.is_float()) {
    if (!opcode.has(Trait::KeepsDenormalResult)) denormals |= output_denormal_bit(opcode.result.type);
    others = rounding_bits(opcode.result.type) | (opcode.result.type == Type::F16 ? mode::kF16Overflow : 0);
  }
  if (opcode.has(Trait::RoundsToNearest)) others &= ~(mode::kRoundF32 | mode::kRoundOther);
  if (opcode.has(Trait::PassesNans)) others |= mode::kIeee;
  return others | (opcode.has(Trait::KeepsDenormals) ? 0 : denormals);
}

bool has_plain_result(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  ResultModifiers result_modifiers = instruction.result_modifiers;
  result_modifiers.clamp &= opcode.result.is_float();
  const auto is_narrow = [](const Operand& operand) { return operand.dwords <= 2; };
  return result_modifiers == ResultModifiers{} && !instruction.dpp &&
         (!opcode.has(Trait::Packed) || opcode.result.type == Type::F32) &&
         !opcode.has(Trait::PairedSources) && !opcode.has(Trait::FlushesDenormals) &&
         (!opcode.has(Trait::WritesExec) || instruction.flag_result.reg == kExec) &&
         is_narrow(instruction.result) && std::ranges::all_of(instruction.sources, is_narrow);
}

}  // namespace

void prepare_vector_execution(Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  instruction.kernel = opcode.kernel;
  if (instruction.result_modifiers.clamp && instruction.result && !opcode.result.is_float()) {
    if (opcode.saturating_kernel != nullptr) {
      instruction.kernel = opcode.saturating_kernel;
    } else if (!opcode.sources[0].is_float()) {
      // On a compare, or a conversion from a float to an integer, the clamp bit only concerns exceptions.
      throw Unsupported("the manuals give clamp no meaning there");
    }
  }
  instruction.mode_bits = mode_bits_of(opcode);
  const bool is_scalar = opcode.has(Trait::ScalarFloat);
  instruction.execute = is_scalar ? SimdVersions<execute_on_scalars>::best() : with_modifiers();
  if (is_scalar || !has_plain_result(instruction)) return;
  const auto& modifiers = instruction.source_modifiers[0];
  if (opcode.has(Trait::Packed)) {
    instruction.execute = SimdVersions<execute_with_source_modifiers<2>>::best();
  } else if (modifiers == std::array<SourceModifiers, 3>{}) {
    prepare_plain(instruction);
  } else if (std::ranges::none_of(modifiers, &SourceModifiers::widens)) {
    instruction.execute = SimdVersions<execute_with_source_modifiers<1>>::best();
  }
}

}  // namespace lanediff
