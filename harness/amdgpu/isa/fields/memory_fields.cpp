#include "isa/fields/fields.h"
#include "support/error.h"

namespace lanediff::fields {
namespace {

using Kind = MemoryOperation::Kind;
using Variant = MemoryOperation::Variant;

constexpr unsigned kNoScalarAddress = 0x7f;
constexpr OperandType kOffsetType{Type::Int32, 1};
constexpr OperandType kAddressType{Type::U64, 2};
constexpr OperandType kResourceType{Type::Int32, 4};

unsigned data_dwords(const MemoryOperation& operation) {
  if (operation.is_unpacked) return operation.bytes / 2;
  // M0 says how many of a block are moved.
  if (operation.variant == Variant::Block) return 1;
  return operation.variant == Variant::DataFromLds ? 0 : (operation.bytes + 3) / 4;
}

// Returns whether an atomic would give the old value.
bool read_policy(Instruction& instruction, const Encoded& encoded, const FieldLayout::Policy& policy) {
  instruction.addressing.has_near_bit = encoded[policy.near_bit] != 0;
  instruction.addressing.has_far_bit = encoded[policy.far_bit] != 0;
  return encoded[policy.returns] != 0;
}

// Outside LDS, an atomic's second data follows its first.
void set_data(Instruction& instruction, Reg data, Reg result, bool returns) {
  const MemoryOperation& operation = instruction.opcode->memory;
  const unsigned dwords = data_dwords(operation);
  if (operation.kind != Kind::Load) instruction.sources[kData] = Operand::of(data, dwords);
  if (operation.has_second_data) instruction.sources[kSecondData] = Operand::of(data + dwords, dwords);
  if (operation.kind == Kind::Load ? !instruction.addressing.to_lds
                                   : operation.kind == Kind::Atomic && returns) {
    instruction.result = Operand::of(result, dwords);
  }
}

void read_smem(Instruction& instruction, const Encoded& encoded) {
  const Opcode& opcode = *instruction.opcode;
  const u64 word = encoded.word;
  const auto& layout = encoded.layout.scalar_memory;
  instruction.result = encoded.scalar_result(bits(word, 12, 6), opcode.result.dwords);
  if (opcode.memory.kind == Kind::None && opcode.source_count() == 0) return;
  const Reg data = encoded.scalar_result(bits(word, 12, 6), data_dwords(opcode.memory)).reg;
  set_data(instruction, data, data, read_policy(instruction, encoded, layout.policy));
  if (data == kDiscarded) instruction.result = Operand::discarded(instruction.result.dwords);
  instruction.sources[kScalarBase] =
      encoded.source(bits(word, 5, 0) * 2, opcode.memory.through_resource ? kResourceType : kAddressType);
  const bool has_immediate = layout.has_both_offsets || bit(word, 17);
  const bool has_offset_field = layout.has_both_offsets || bit(word, 14);
  if (has_immediate) instruction.addressing.offset = encoded.signed_field(layout.offset);
  if (has_offset_field || !has_immediate) {
    const unsigned code = has_offset_field ? bits(word, 63, 57) : bits(word, 38, 32);
    if (!encoded.is_null(code)) instruction.sources[kScalarOffset] = encoded.source(code, kOffsetType);
  }
}

void read_ds(Instruction& instruction, const Encoded& encoded, Reg data_file) {
  const u64 word = encoded.word;
  const Opcode& opcode = *instruction.opcode;
  const MemoryOperation& operation = opcode.memory;
  if (encoded[encoded.layout.gds] != 0) {
    instruction.op_class = OpClass::Message;
    throw Unsupported("the emulator has no global data share");
  }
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

unsigned vector_address_dwords(const Instruction& instruction, const Encoded& encoded) {
  const auto& layout = encoded.layout.flat;
  const bool has_scalar = static_cast<bool>(instruction.sources[kScalarBase]);
  if (instruction.opcode->memory.lds_address == MemoryOperation::LdsAddress::LaneId) return 0;
  if (instruction.format != Format::Scratch) return has_scalar ? 1 : 2;
  if (encoded.subtarget.has(Feature::ArchitectedFlatScratch)) return encoded[layout.scratch_vector];
  return !has_scalar && layout.no_address_code != encoded[layout.scalar_address];
}

// Flat, global and scratch.
void read_flat(Instruction& instruction, const Encoded& encoded, Reg data_file) {
  const auto& layout = encoded.layout.flat;
  const bool returns = read_policy(instruction, encoded, layout.policy);
  if (instruction.opcode->memory.kind == Kind::None) return;
  const unsigned scalar = encoded[layout.scalar_address];
  if (instruction.format != Format::Flat && scalar != kNoScalarAddress && !encoded.is_null(scalar)) {
    instruction.sources[kScalarBase] =
        encoded.source(scalar, instruction.format == Format::Global ? kAddressType : kOffsetType);
  }
  instruction.sources[kAddress] =
      Operand::of(kVgpr0 + encoded[layout.address], vector_address_dwords(instruction, encoded));
  const i32 offset = encoded.signed_field(layout.offset);
  const bool drops_sign = offset < 0 && instruction.format == Format::Flat && !layout.is_flat_offset_signed;
  instruction.addressing.offset = drops_sign ? offset + (1 << (layout.offset.width - 1)) : offset;
  instruction.addressing.to_lds =
      instruction.opcode->memory.to_lds ||
      (!encoded.subtarget.has(Feature::ArchitectedFlatScratch) && encoded[layout.to_lds] != 0);
  set_data(instruction, data_file + encoded[layout.data], data_file + encoded[layout.result], returns);
  // What 32 lanes load is spread over the whole wave.
  if (instruction.opcode->memory.variant == Variant::Transposed)
    instruction.result.dwords /= instruction.mask_dwords;
}

void read_buffer(Instruction& instruction, const Encoded& encoded, Reg data_file) {
  const auto& layout = encoded.layout.buffer;
  const bool is_typed = instruction.format == Format::Mtbuf;
  Addressing& addressing = instruction.addressing;
  const bool returns = read_policy(instruction, encoded, layout.policy);
  if (is_typed) addressing.has_far_bit = encoded[layout.typed_far_bit] != 0;
  if (instruction.opcode->memory.kind == Kind::None) return;
  if (data_file == kVgpr0 && encoded[layout.texture_fail] != 0)
    throw Unsupported("the emulator has no partly resident textures");
  // RDNA4, section 9.1: it is signed there, and must not be negative.
  if (layout.offset.width > 12 && encoded.signed_field(layout.offset) < 0)
    throw Unsupported("the manual gives a negative buffer offset no meaning");
  addressing.offset = static_cast<i32>(encoded[layout.offset]);
  addressing.has_vector_offset = encoded[layout.has_vector_offset] != 0;
  addressing.has_index = encoded[layout.has_index] != 0;
  addressing.to_lds =
      !is_typed && encoded[layout.to_lds] != 0 && instruction.opcode->memory.variant != Variant::DataFromLds;
  if (is_typed) instruction.immediate = encoded[layout.format];
  instruction.sources[kAddress] =
      Operand::of(kVgpr0 + encoded[layout.address], addressing.has_vector_offset + addressing.has_index);
  instruction.sources[kScalarBase] = encoded.source(encoded[layout.resource] * 4, kResourceType);
  instruction.sources[kScalarOffset] = encoded.source(encoded[layout.scalar_offset], kOffsetType);
  const Reg data = data_file + encoded[layout.data];
  set_data(instruction, data, data, returns);
}

}  // namespace

void read_memory_fields(Instruction& instruction, const Encoded& encoded) {
  const bool uses_agprs =
      encoded.subtarget.has_unified_vgprs() && bit(encoded.word, instruction.format == Format::Ds ? 25 : 55);
  const Reg data_file = uses_agprs ? kAgpr0 : kVgpr0;
  switch (instruction.format) {
    case Format::Smem: read_smem(instruction, encoded); break;
    case Format::Ds: read_ds(instruction, encoded, data_file); break;
    case Format::Mubuf:
    case Format::Mtbuf: read_buffer(instruction, encoded, data_file); break;
    default: read_flat(instruction, encoded, data_file);
  }
  if (instruction.addressing.to_lds && instruction.opcode->memory.kind != Kind::Load) {
    throw Unsupported("only loads can go straight to LDS");
  }
}

}  // namespace lanediff::fields
