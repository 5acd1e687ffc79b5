#include "isa/fields/fields.h"

namespace lanediff::fields {
namespace {

// SOPK has one register field and a 16-bit constant. The row says which roles they play.
void read_sopk_sources(Instruction& instruction, const Encoded& encoded) {
  const u64 word = encoded.word;
  const Opcode& opcode = *instruction.opcode;
  const u32 simm16 = instruction.immediate;
  const Operand constant = Operand::of_constant(
      opcode.has(Trait::UnsignedImmediate) ? simm16 : static_cast<u32>(sign_extend(simm16, 16)));
  if (instruction.size == 8) {
    instruction.sources[0] = Operand::of_constant(word >> 32);
  } else if (opcode.result.dwords == 0) {
    instruction.sources[0] = encoded.source(bits(word, 22, 16), opcode.sources[0]);
    instruction.sources[1] = constant;
  } else {
    instruction.sources[0] = constant;
  }
}

// A third source is the literal, unless it is the destination.
void read_float_sources(Instruction& instruction, u32 literal) {
  const Opcode& opcode = *instruction.opcode;
  if (opcode.source_count() == 3) instruction.sources[2] = Operand::of_constant(literal);
  if (opcode.has(Trait::LiteralSecond)) std::swap(instruction.sources[1], instruction.sources[2]);
  if (opcode.has(Trait::ReadsHighHalf)) instruction.source_modifiers[0][0].part = Part::Word1;
}

}  // namespace

void read_scalar_fields(Instruction& instruction, const Encoded& encoded) {
  const u64 word = encoded.word;
  const Opcode& opcode = *instruction.opcode;
  const auto literal = static_cast<u32>(word >> 32);
  instruction.result = encoded.scalar_result(bits(word, 22, 16), opcode.result.dwords);
  instruction.immediate = bits(word, 15, 0);
  if (instruction.format == Format::Sopk) {
    read_sopk_sources(instruction, encoded);
  } else if (instruction.format != Format::Sopp) {
    instruction.sources[0] = encoded.source(bits(word, 7, 0), opcode.sources[0], literal);
    if (instruction.format != Format::Sop1) {
      instruction.sources[1] = encoded.source(bits(word, 15, 8), opcode.sources[1], literal);
    }
  }
  if (opcode.has(Trait::ScalarFloat)) read_float_sources(instruction, literal);
  if (opcode.has(Trait::Accumulates)) instruction.sources[opcode.source_count() - 1] = instruction.result;
  if (opcode.has(Trait::ReadsExec)) instruction.sources[1] = Operand::of(kExec, opcode.result.dwords);
  if (opcode.reads_flag) instruction.flag_source = Operand::of(kScc, 1);
  if (opcode.writes_flag) instruction.flag_result = Operand::of(kScc, 1);
  if (opcode.wait_event == WaitEvent::SmemAccess) instruction.format = Format::Smem;
  if (opcode.control == Control::Branch) {
    instruction.branch_target = instruction.next_address() + sign_extend(instruction.immediate, 16) * 4;
  }
}

}  // namespace lanediff::fields
