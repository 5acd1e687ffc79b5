#include "isa/dpp.h"
#include "isa/gfx9/fields.h"
#include "support/error.h"

namespace lanediff::gfx9 {
namespace {

constexpr unsigned kDppCode = 250;
constexpr unsigned kFirstVop3OnlyOpcode = 448;
constexpr OperandType kLaneMask{Type::U64, 2};

// Where the operands are, before their types are applied.
struct Codes {
  unsigned result = 0;
  std::array<unsigned, 3> sources{};
  unsigned flag_result = kVcc;
  unsigned flag_source = kVcc;
  u32 literal = 0;
};

Part sdwa_part(unsigned code) {
  if (code > static_cast<unsigned>(Part::Whole)) throw Unsupported("its SDWA selector is reserved");
  return static_cast<Part>(code);
}

void read_sdwa(Instruction& instruction, Codes& codes, u64 word) {
  codes.sources[0] = bits(word, 39, 32) + (bit(word, 55) ? 0 : kVgpr0);
  if (bit(word, 63)) codes.sources[1] -= kVgpr0;
  for (unsigned i = 0; i < (instruction.format == Format::Vop1 ? 1U : 2U); ++i) {
    const u32 field = bits(word, 55 + 8 * i, 48 + 8 * i);
    instruction.source_modifiers[0][i] = {.part = sdwa_part(field & 7),
                                          .sign_extends = bit(field, 3),
                                          .abs = bit(field, 5),
                                          .neg = bit(field, 4)};
  }
  if (instruction.format == Format::Vopc) {
    if (bit(word, 47)) codes.flag_result = bits(word, 46, 40);
    return;
  }
  instruction.result_modifiers = {.part = sdwa_part(bits(word, 42, 40)),
                                  .rest = static_cast<ResultModifiers::Rest>(bits(word, 44, 43)),
                                  .clamp = bit(word, 45),
                                  .omod = static_cast<u8>(bits(word, 47, 46))};
}

void read_dpp(Instruction& instruction, Codes& codes, u64 word) {
  codes.sources[0] = kVgpr0 + bits(word, 39, 32);
  for (auto& half : instruction.source_modifiers) {
    for (unsigned i = 0; i < 2; ++i) {
      half[i].neg = bit(word, 52 + 2 * i);
      half[i].abs = bit(word, 53 + 2 * i);
    }
  }
  instruction.dpp = std::make_shared<Dpp>(
      make_dpp(bits(word, 48, 40), bits(word, 63, 60), bits(word, 59, 56), bit(word, 51)));
}

Part half_of(OperandType type, bool high) {
  if (type.is_16_bit()) return high ? Part::Word1 : Part::Word0;
  return high ? Part::SecondDword : Part::Whole;
}

// VOP1, VOP2 and VOPC.
Codes read_short_form(Instruction& instruction, u64 word) {
  const Opcode& opcode = *instruction.opcode;
  Codes codes{.result = bits(word, 24, 17),
              .sources = {bits(word, 8, 0), kVgpr0 + bits(word, 16, 9), kLiteralCode},
              .literal = static_cast<u32>(word >> 32)};
  if (opcode.has(Trait::LiteralSecond)) std::swap(codes.sources[1], codes.sources[2]);
  if (codes.sources[0] == kSdwaCode) {
    if (opcode.has(Trait::Packed)) throw Unsupported("the manuals give SDWA no meaning on packed operands");
    read_sdwa(instruction, codes, word);
  } else if (codes.sources[0] == kDppCode) {
    read_dpp(instruction, codes, word);
  }
  return codes;
}

Codes read_long_operands(Instruction& instruction, u64 word) {
  instruction.result_modifiers.clamp = bit(word, 15);
  instruction.immediate = bits(word, 14, 11);
  return {.result = bits(word, 7, 0),
          .sources = {bits(word, 40, 32), bits(word, 49, 41), bits(word, 58, 50)}};
}

Codes read_vop3(Instruction& instruction, u64 word) {
  const Opcode& opcode = *instruction.opcode;
  Codes codes = read_long_operands(instruction, word);
  const bool is_vop3b = opcode.writes_flag && opcode.result.dwords != 0;
  const bool has_op_sel =
      !is_vop3b && bits(word, 25, 16) >= kFirstVop3OnlyOpcode && !opcode.has(Trait::OwnOpSel);
  codes.flag_result = is_vop3b ? bits(word, 14, 8) : codes.result;
  if (opcode.source_count() < 3) codes.flag_source = codes.sources[2];
  const bool has_truth_table = opcode.has(Trait::TruthTable);
  for (unsigned i = 0; i < opcode.source_count(); ++i) {
    for (auto& half : instruction.source_modifiers) {
      half[i].abs = !has_truth_table && !is_vop3b && bit(word, 8 + i);
      half[i].neg = !has_truth_table && bit(word, 61 + i);
      if (has_op_sel && opcode.sources[i].is_16_bit() && bit(word, 11 + i)) half[i].part = Part::Word1;
    }
  }
  if (has_op_sel && opcode.result.is_16_bit() && bit(word, 14)) {
    instruction.result_modifiers.part = Part::Word1;
    instruction.result_modifiers.rest = ResultModifiers::Rest::Keep;
  }
  if (has_truth_table) {
    instruction.immediate = bits(word, 60, 59) << 6 | bits(word, 10, 8) << 3 | bits(word, 63, 61);
  } else {
    instruction.result_modifiers.omod = bits(word, 60, 59);
  }
  return codes;
}

bool has_halves(const Opcode& opcode, unsigned source) {
  return opcode.has(Trait::Packed) || (opcode.has(Trait::PairedSources) && source < 2);
}

Codes read_vop3p(Instruction& instruction, u64 word) {
  const Opcode& opcode = *instruction.opcode;
  const Codes codes = read_long_operands(instruction, word);
  const u32 op_sel_hi = bits(word, 60, 59) | bits(word, 14, 14) << 2;
  for (unsigned i = 0; i < opcode.source_count(); ++i) {
    SourceModifiers& low = instruction.source_modifiers[0][i];
    const OperandType type = opcode.sources[i];
    low.neg = bit(word, 61 + i);
    if (opcode.has(Trait::MixedPrecision)) {
      low.abs = bit(word, 8 + i);
      low.widens = bit(op_sel_hi, i);
      if (low.widens) low.part = bit(word, 11 + i) ? Part::Word1 : Part::Word0;
    } else if (has_halves(opcode, i)) {
      low.part = half_of(type, bit(word, 11 + i));
      instruction.source_modifiers[1][i] = {.part = half_of(type, bit(op_sel_hi, i)),
                                            .neg = bit(word, 8 + i)};
    } else if (opcode.has(Trait::PairedSources)) {
      low.abs = bit(word, 8 + i);
    }
  }
  return codes;
}

// Two f32 halves take a register each.
OperandType widened_for_packing(const Opcode& opcode, OperandType type) {
  if (opcode.has(Trait::Packed) && !type.is_16_bit()) type.dwords *= 2;
  return type;
}

// The exponent of v_ldexp_f16 and the mask of v_cmp_class_f16 take float constants as f16 too.
OperandType source_type(const Instruction& instruction, unsigned source) {
  const Opcode& opcode = *instruction.opcode;
  const bool follows_half = opcode.sources[0].type == Type::F16 && opcode.sources[source].type == Type::Int16;
  if (follows_half || instruction.source_modifiers[0][source].widens) return {Type::F16, 1};
  return widened_for_packing(opcode, opcode.sources[source]);
}

Operand result_operand(const Opcode& opcode, unsigned code) {
  const Reg file = opcode.has(Trait::ScalarResult) ? 0 : opcode.has(Trait::AgprResult) ? kAgpr0 : kVgpr0;
  if (file == 0 && code >= kScc) throw Unsupported("its destination is no register");
  return Operand::of(file + code, widened_for_packing(opcode, opcode.result).dwords);
}

}  // namespace

void read_vector_fields(Instruction& instruction, u64 word) {
  const Opcode& opcode = *instruction.opcode;
  const Codes codes = instruction.format == Format::Vop3    ? read_vop3(instruction, word)
                      : instruction.format == Format::Vop3p ? read_vop3p(instruction, word)
                                                            : read_short_form(instruction, word);
  instruction.result = result_operand(opcode, codes.result);
  for (unsigned i = 0; i < opcode.source_count(); ++i) {
    const OperandType type = source_type(instruction, i);
    const bool is_accumulator = opcode.has(Trait::Accumulates) && i + 1 == opcode.source_count();
    instruction.sources[i] =
        is_accumulator ? instruction.result : source_operand(codes.sources[i], type, codes.literal);
    if (instruction.format != Format::Vop3p && has_halves(opcode, i)) {
      instruction.source_modifiers[0][i].part = Part::Word0;
      instruction.source_modifiers[1][i].part = Part::Word1;
    }
  }
  if (opcode.has(Trait::AgprSource) && instruction.sources[0].kind == Operand::Kind::Vector) {
    instruction.sources[0].reg += kAgpr0 - kVgpr0;
  }
  if (opcode.reads_flag) instruction.flag_source = source_operand(codes.flag_source, kLaneMask);
  if (opcode.writes_flag) instruction.flag_result = Operand::of(codes.flag_result, kLaneMask.dwords);
  if (instruction.flag_source.kind == Operand::Kind::Vector ||
      codes.flag_result * opcode.writes_flag >= kScc) {
    throw Unsupported("its lane mask is no scalar register");
  }
  ResultModifiers& modifiers = instruction.result_modifiers;
  if (opcode.has(Trait::KeepsOtherHalf) && modifiers.part == Part::Whole) {
    modifiers.part = opcode.has(Trait::WritesHighHalf) ? Part::Word1 : Part::Word0;
    modifiers.rest = ResultModifiers::Rest::Keep;
  }
}

}  // namespace lanediff::gfx9
