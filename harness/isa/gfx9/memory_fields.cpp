#include "isa/gfx9/fields.h"
#include "support/error.h"

namespace lanediff::gfx9 {
namespace {

using Kind = MemoryOperation::Kind;
using Variant = MemoryOperation::Variant;

constexpr unsigned kNoScalarAddress = 0x7f;
constexpr OperandType kOffsetType{Type::Int32, 1};

unsigned data_dwords(const MemoryOperation& operation) {
  return operation.variant == Variant::DataFromLds ? 0 : (operation.bytes + 3) / 4;
}

// Outside LDS, an atomic's second data follows its first, and the GLC bit asks for the old value.
void set_data(Instruction& instruction, Reg data, Reg result, bool glc) {
  const MemoryOperation& operation = instruction.opcode->memory;
  const unsigned dwords = data_dwords(operation);
  instruction.addressing.is_coherent |= glc || operation.kind == Kind::Atomic;
  if (operation.kind != Kind::Load) instruction.sources[kData] = Operand::of(data, dwords);
  if (operation.has_second_data) instruction.sources[kSecondData] = Operand::of(data + dwords, dwords);
  if (operation.kind == Kind::Load ? !instruction.addressing.to_lds : operation.kind == Kind::Atomic && glc) {
    instruction.result = Operand::of(result, dwords);
  }
}

void read_smem(Instruction& instruction, u64 word) {
  const Opcode& opcode = *instruction.opcode;
  const Reg data = bits(word, 12, 6);
  instruction.result = Operand::of(data, opcode.result.dwords);
  if (opcode.memory.kind == Kind::None && opcode.source_count() == 0) return;
  set_data(instruction, data, data, bit(word, 16));
  instruction.sources[kScalarBase] =
      Operand::of(bits(word, 5, 0) * 2, opcode.memory.through_resource ? 4 : 2);
  const bool has_immediate = bit(word, 17);
  if (has_immediate) instruction.addressing.offset = static_cast<i32>(sign_extend(bits(word, 52, 32), 21));
  if (bit(word, 14) || !has_immediate) {
    instruction.sources[kScalarOffset] =
        Operand::of(bit(word, 14) ? bits(word, 63, 57) : bits(word, 38, 32), 1);
  }
}

void read_ds(Instruction& instruction, u64 word, Reg data_file) {
  const Opcode& opcode = *instruction.opcode;
  const MemoryOperation& operation = opcode.memory;
  if (bit(word, 16)) throw Unsupported("the emulator has no global data share");
  const auto field = [&](Reg file, unsigned low, unsigned dwords) {
    return Operand::of(file + bits(word, low + 7, low), dwords);
  };
  instruction.addressing.offset = static_cast<i32>(bits(word, 15, 0));
  if (operation.kind == Kind::None) {
    instruction.result = field(data_file, 56, opcode.result.dwords);
    instruction.sources[kAddress] = field(kVgpr0, 32, opcode.sources[kAddress].dwords);
    instruction.sources[kData] = field(data_file, 40, opcode.sources[kData].dwords);
    return;
  }
  const unsigned dwords = data_dwords(operation);
  const bool is_pair = operation.pair_stride != 0;
  if (is_pair) {
    instruction.addressing.offset = static_cast<i32>(bits(word, 7, 0) * operation.pair_stride);
    instruction.addressing.second_offset = static_cast<i32>(bits(word, 15, 8) * operation.pair_stride);
  }
  if (operation.lds_address == MemoryOperation::LdsAddress::Vector)
    instruction.sources[kAddress] = field(kVgpr0, 32, 1);
  if (operation.kind != Kind::Load && operation.lds_address != MemoryOperation::LdsAddress::M0) {
    instruction.sources[kData] = field(data_file, 40, dwords);
    if (is_pair || operation.has_second_data) instruction.sources[kSecondData] = field(data_file, 48, dwords);
  }
  if (operation.kind == Kind::Load || operation.returns)
    instruction.result = field(data_file, 56, is_pair ? 2 * dwords : dwords);
}

// Flat, global and scratch.
void read_flat(Instruction& instruction, u64 word, Reg data_file, const Processor& processor) {
  instruction.addressing.is_coherent = bit(word, 25);
  const unsigned scalar = bits(word, 54, 48);
  const bool has_scalar = instruction.format != Format::Flat && scalar != kNoScalarAddress;
  unsigned address_dwords = has_scalar ? 1 : 2;
  if (instruction.format == Format::Scratch)
    address_dwords = processor.has_architected_scratch ? bit(word, 13) : !has_scalar;
  instruction.sources[kAddress] = Operand::of(kVgpr0 + bits(word, 39, 32), address_dwords);
  if (has_scalar)
    instruction.sources[kScalarBase] = Operand::of(scalar, instruction.format == Format::Global ? 2 : 1);
  instruction.addressing.offset = static_cast<i32>(
      instruction.format == Format::Flat ? bits(word, 11, 0) : sign_extend(bits(word, 12, 0), 13));
  instruction.addressing.to_lds =
      instruction.opcode->memory.to_lds || (!processor.has_architected_scratch && bit(word, 13));
  set_data(instruction, data_file + bits(word, 47, 40), data_file + bits(word, 63, 56), bit(word, 16));
}

void read_buffer(Instruction& instruction, u64 word, Reg data_file) {
  if (instruction.opcode->memory.kind == Kind::None) return;
  if (data_file == kVgpr0 && bit(word, 55)) throw Unsupported("the emulator has no partly resident textures");
  Addressing& addressing = instruction.addressing;
  addressing.offset = static_cast<i32>(bits(word, 11, 0));
  addressing.has_vector_offset = bit(word, 12);
  addressing.has_index = bit(word, 13);
  addressing.is_coherent = instruction.format == Format::Mubuf && bit(word, 15);
  addressing.to_lds = instruction.format == Format::Mubuf && bit(word, 16) &&
                      instruction.opcode->memory.variant != Variant::DataFromLds;
  if (instruction.format == Format::Mtbuf) instruction.immediate = bits(word, 25, 19);
  instruction.sources[kAddress] =
      Operand::of(kVgpr0 + bits(word, 39, 32), addressing.has_vector_offset + addressing.has_index);
  instruction.sources[kScalarBase] = Operand::of(bits(word, 52, 48) * 4, 4);
  instruction.sources[kScalarOffset] = source_operand(bits(word, 63, 56), kOffsetType);
  const Reg data = data_file + bits(word, 47, 40);
  set_data(instruction, data, data, bit(word, 14));
}

}  // namespace

void read_memory_fields(Instruction& instruction, u64 word, const Processor& processor) {
  const bool uses_agprs =
      processor.agprs == AgprFile::Unified && bit(word, instruction.format == Format::Ds ? 25 : 55);
  const Reg data_file = uses_agprs ? kAgpr0 : kVgpr0;
  switch (instruction.format) {
    case Format::Smem: read_smem(instruction, word); break;
    case Format::Ds: read_ds(instruction, word, data_file); break;
    case Format::Mubuf:
    case Format::Mtbuf: read_buffer(instruction, word, data_file); break;
    default: read_flat(instruction, word, data_file, processor);
  }
  if (instruction.addressing.to_lds && instruction.opcode->memory.kind != Kind::Load) {
    throw Unsupported("only loads can go straight to LDS");
  }
}

}  // namespace lanediff::gfx9
