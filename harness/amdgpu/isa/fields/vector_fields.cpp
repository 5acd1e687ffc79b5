// From the codes of a vector instruction's operands to the operands.

#include "isa/fields/vector_forms.h"
#include "support/error.h"

namespace lanediff::fields {
namespace {

// RDNA 3 repeats a matrix's factors in every 16 lanes, and gives each sum a dword. RDNA 4 packs them all.
bool packs_matrices(const Instruction& instruction, const Encoded& encoded) {
  return instruction.opcode->has(Trait::WaveMatrix) && encoded.subtarget.has(Feature::GFX12Insts);
}

// Two f32 halves take a register each, and a matrix that fills the wave takes half as many in a wave of 64.
OperandType in_registers(const Instruction& instruction, OperandType type, bool fills_wave) {
  if (instruction.opcode->has(Trait::Packed) && !type.is_16_bit()) type.dwords *= 2;
  if (instruction.opcode->has(Trait::WaveMatrix) && fills_wave && type.dwords > 1)
    type.dwords /= instruction.mask_dwords;
  return type;
}

// The exponent of v_ldexp_f16 and the mask of v_cmp_class_f16 take float constants as f16 too.
OperandType source_type(const Instruction& instruction, const Encoded& encoded, unsigned source) {
  const Opcode& opcode = *instruction.opcode;
  const bool follows_half = opcode.sources[0].type == Type::F16 && opcode.sources[source].type == Type::Int16;
  if (follows_half || instruction.source_modifiers[0][source].widens) return {Type::F16, 1};
  return in_registers(instruction, opcode.sources[source],
                      source == 2 || packs_matrices(instruction, encoded));
}

Operand result_operand(const Instruction& instruction, const Encoded& encoded, unsigned code) {
  const Opcode& opcode = *instruction.opcode;
  const unsigned dwords = in_registers(instruction, opcode.result, true).dwords;
  if (opcode.has(Trait::ScalarResult)) return encoded.scalar_result(code, dwords);
  return Operand::of((opcode.has(Trait::AgprResult) ? kAgpr0 : kVgpr0) + code, dwords);
}

// Only VOP3P has fields that pick the halves of a pair (RDNA3, sections 7.2.1 and 7.5.1).
void pick_halves(Instruction& instruction, unsigned source, unsigned code, const FieldLayout& layout) {
  const bool is_picked = instruction.format == Format::Vop3p;
  // Against the manual, a gfx1100 leaves the constant of a lone v_dot2acc in the low half.
  const bool is_lone_dot =
      instruction.format == Format::Vop2 && instruction.opcode->has(Trait::PairedSources);
  const bool repeats = layout.vector.repeats_inline_halves && !is_lone_dot && code != kLiteralCode &&
                       instruction.sources[source].kind == Operand::Kind::Constant &&
                       (!is_picked || instruction.opcode->sources[source].type == Type::BF16);
  if (is_picked && !repeats) return;
  instruction.source_modifiers[0][source].part = Part::Word0;
  instruction.source_modifiers[1][source].part = repeats ? Part::Word0 : Part::Word1;
}

void keep_other_half(Instruction& instruction, const FieldLayout& layout) {
  const Opcode& opcode = *instruction.opcode;
  const bool is_half = opcode.result.is_16_bit() && !opcode.has(Trait::Packed);
  ResultModifiers& modifiers = instruction.result_modifiers;
  if (modifiers.part == Part::Whole && (layout.vector.keeps_other_half ? is_half && !instruction.is_sdwa
                                                                       : opcode.has(Trait::KeepsOtherHalf))) {
    modifiers.part = opcode.has(Trait::WritesHighHalf) ? Part::Word1 : Part::Word0;
    modifiers.rest = ResultModifiers::Rest::Keep;
  }
  if (layout.vector.names_halves && is_half && opcode.has(Trait::Accumulates))
    instruction.source_modifiers[0][opcode.source_count() - 1].part = modifiers.part;
}

void read_masks(Instruction& instruction, const Encoded& encoded, const Codes& codes) {
  const Opcode& opcode = *instruction.opcode;
  const OperandType mask{instruction.mask_dwords == 2 ? Type::U64 : Type::Int32, instruction.mask_dwords};
  if (opcode.reads_flag) instruction.flag_source = encoded.source(codes.flag_source, mask, codes.literal);
  if (instruction.flag_source.kind == Operand::Kind::Vector)
    throw Unsupported("its lane mask is no scalar register");
  if (!opcode.writes_flag) return;
  const bool is_exec = opcode.has(Trait::WritesExec) && encoded.layout.vector.cmpx_writes_only_exec;
  instruction.flag_result = encoded.scalar_result(is_exec ? kExec : codes.flag_result, mask.dwords);
}

// RDNA4, sections 7.7 and 7.7.2.
void check_dot_of_8_bit_floats(const Instruction& instruction, const Codes& codes) {
  const OwnModifiers modifiers{instruction.immediate};
  for (unsigned i = 0; i < 2; ++i) {
    if (instruction.sources[i].constant != 0 && codes.sources[i] != kLiteralCode)
      throw Unsupported("the manual gives an inline constant no meaning as floats of 8 bits");
    if (modifiers.neg(i) || modifiers.neg_hi(i) || modifiers.op_sel(i) || instruction.result_modifiers.clamp)
      throw Unsupported("the manual gives one of its modifiers no meaning");
  }
}

void read_operands(Instruction& instruction, const Encoded& encoded, const Codes& codes) {
  const Opcode& opcode = *instruction.opcode;
  instruction.result = result_operand(instruction, encoded, codes.result);
  for (unsigned i = 0; i < opcode.source_count(); ++i) {
    const bool is_accumulator = opcode.has(Trait::Accumulates) && i + 1 == opcode.source_count();
    instruction.sources[i] =
        is_accumulator
            ? instruction.result
            : encoded.source(codes.sources[i], source_type(instruction, encoded, i), codes.literal);
    if (has_halves(opcode, i)) pick_halves(instruction, i, codes.sources[i], encoded.layout);
  }
  if (opcode.has(Trait::AgprSource) && instruction.sources[0].kind == Operand::Kind::Vector) {
    instruction.sources[0].reg += kAgpr0 - kVgpr0;
  }
  if (opcode.op_class == OpClass::Dot && opcode.result.is_float() && !opcode.has(Trait::PairedSources))
    check_dot_of_8_bit_floats(instruction, codes);
  // A sparse product has its indices where a dense one has C.
  if (opcode.has(Trait::WaveMatrix) && opcode.has(Trait::Accumulates))
    instruction.sources[3] = encoded.source(codes.sources[2], {Type::Int32, 1}, codes.literal);
  read_masks(instruction, encoded, codes);
  if (!packs_matrices(instruction, encoded)) keep_other_half(instruction, encoded.layout);
}

// CDNA3, section 12.8.
bool is_short_fp8_to_f32(const Encoded& encoded) {
  const u64 number = bits(encoded.word, 16, 9);
  return encoded.format() == Format::Vop1 && encoded.subtarget.has(Feature::GFX940Insts) &&
         (number == 84 || number == 85);
}

}  // namespace

void read_vector_fields(Instruction& instruction, const Encoded& encoded) {
  if (is_short_fp8_to_f32(encoded)) instruction.op_class = OpClass::Fp8ToF32;
  read_operands(instruction, encoded, read_form(instruction, encoded));
}

void read_dual_operation(Instruction& operation, const Encoded& encoded, unsigned which) {
  read_operands(operation, encoded, read_dual_form(operation, encoded, which));
}

}  // namespace lanediff::fields
