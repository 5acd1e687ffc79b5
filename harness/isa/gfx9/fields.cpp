#include "isa/gfx9/fields.h"

#include <algorithm>
#include <numbers>

#include "support/error.h"
#include "support/small_floats.h"

namespace lanediff::gfx9 {
namespace {

Format format_of(u32 word) {
  if (!bit(word, 31)) {
    const u32 opcode = bits(word, 30, 25);
    return opcode == 0x3f ? Format::Vop1 : opcode == 0x3e ? Format::Vopc : Format::Vop2;
  }
  switch (bits(word, 31, 23)) {
    case 0b101111101: return Format::Sop1;
    case 0b101111110: return Format::Sopc;
    case 0b101111111: return Format::Sopp;
    case 0b110100111: return Format::Vop3p;
    default: break;
  }
  if (bits(word, 31, 28) == 0b1011) return Format::Sopk;
  if (!bit(word, 30)) return Format::Sop2;
  switch (bits(word, 31, 26)) {
    case 0b110000: return Format::Smem;
    case 0b110100: return Format::Vop3;
    case 0b110110: return Format::Ds;
    case 0b110111:
      return std::array{Format::Flat, Format::Scratch, Format::Global, Format::Unknown}[bits(word, 15, 14)];
    case 0b111000: return Format::Mubuf;
    case 0b111010: return Format::Mtbuf;
    default: return Format::Unknown;
  }
}

// A 16-bit float lies in the low half. A 16-bit integer operand sees the f32 pattern (docs/errata.md).
u64 inline_float(unsigned index, Type type) {
  constexpr u64 kInverseTwoPi = 0x3fc45f306dc9c882;
  const double value =
      std::array{0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, std::bit_cast<double>(kInverseTwoPi)}[index];
  const u32 single = std::bit_cast<u32>(static_cast<float>(value));
  switch (type) {
    case Type::F16: return Half::from(value).bits;
    case Type::BF16: return single >> 16;
    case Type::U64:
    case Type::I64:
    case Type::F64: return std::bit_cast<u64>(value);
    default: return single;
  }
}

u64 first_64_bits(std::span<const u8> code) {
  u64 word = 0;
  std::copy_n(code.begin(), std::min(code.size(), sizeof word), reinterpret_cast<u8*>(&word));
  return word;
}

// The compares, v_readfirstlane and v_readlane.
bool has_scalar_destination(unsigned vop3_opcode) {
  return vop3_opcode < 256 || vop3_opcode == 322 || vop3_opcode == 649;
}

u64 constant_of(unsigned code, Type type, u32 literal) {
  if (code >= 128 && code <= 192) return code - 128;
  if (code >= 193 && code <= 208) return u64{192} - code;
  if (code >= 240 && code <= 248) return inline_float(code - 240, type);
  switch (code) {
    case 235: return kLdsAperture;
    case 236: return kLdsAperture + 0xffffffff;
    case 237: return kScratchAperture;
    case 238: return kScratchAperture + 0xffffffff;
    case kLiteralCode:
      return type == Type::F64 ? u64{literal} << 32 : type == Type::I64 ? sign_extend(literal, 32) : literal;
    default: throw Unsupported("the emulator lacks its operand (code {})", code);
  }
}

}  // namespace

Operand source_operand(unsigned code, OperandType type, u32 literal) {
  if (type.dwords == 0) return {};
  if (code < kScc || code >= kVgpr0) return Operand::of(code, type.dwords);
  switch (code) {
    case 251: return {Operand::Kind::IsZero, type.dwords, kVcc};
    case 252: return {Operand::Kind::IsZero, type.dwords, kExec};
    case 253: return Operand::of(kScc, type.dwords);
    default: break;
  }
  const u64 value = constant_of(code, type.type, literal);
  return Operand::of_constant(type.dwords == 1 ? static_cast<u32>(value) : value, type.dwords);
}

bool has_impossible_operand(std::span<const u8> code) {
  constexpr unsigned kReservedPart = 7;
  const u64 word = first_64_bits(code);
  switch (const Format format = format_of(static_cast<u32>(word))) {
    case Format::Vop1:
    case Format::Vop2:
    case Format::Vopc:
      return bits(word, 8, 0) == kSdwaCode &&
             (bits(word, 50, 48) == kReservedPart || bits(word, 58, 56) == kReservedPart ||
              (format != Format::Vopc && (bits(word, 42, 40) == kReservedPart || bits(word, 44, 43) == 3)));
    case Format::Vop3:
      if (has_scalar_destination(bits(word, 25, 16)) && bits(word, 7, 0) == kLiteralCode) return true;
      [[fallthrough]];
    case Format::Vop3p:
      return bits(word, 40, 32) == kLiteralCode || bits(word, 49, 41) == kLiteralCode ||
             bits(word, 58, 50) == kLiteralCode;
    case Format::Mubuf:
    case Format::Mtbuf: return bits(word, 63, 56) == kLiteralCode;
    default: return false;
  }
}

void read_fields(Instruction& instruction, std::span<const u8> code, const Processor& processor) {
  const u64 word = first_64_bits(code);
  instruction.format = format_of(static_cast<u32>(word));
  if (is_salu(instruction.format)) {
    read_scalar_fields(instruction, word);
  } else if (instruction.opcode->matrix) {
    read_matrix_fields(instruction, code, processor);
  } else if (is_valu(instruction.format)) {
    read_vector_fields(instruction, word);
    if (instruction.opcode->conversion) read_conversion_selects(instruction);
  } else if (is_memory(instruction.format)) {
    read_memory_fields(instruction, word, processor);
  } else {
    throw Unsupported("the emulator lacks its format");
  }
}

}  // namespace lanediff::gfx9
