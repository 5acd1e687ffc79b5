#pragma once

// Reads an instruction's operands from its bits. All of these throw Unsupported.

#include <span>

#include "isa/fields/layout.h"
#include "subtarget/subtarget.h"

namespace lanediff::fields {

// The bits of one instruction, and how to read them.
struct Encoded {
  Encoded(std::span<const u8> code, const Subtarget& gpu);

  const Subtarget& subtarget;
  const FieldLayout& layout;
  // The first 64 bits. A 32-bit format has its literal in the upper half.
  u64 word = 0;
  // The next 64.
  u64 tail = 0;

  u32 operator[](Field field) const {
    return static_cast<u32>((__uint128_t{tail} << 64 | word) >> field.low & low_bits(field.width));
  }
  i32 signed_field(Field field) const {
    return field.width == 0 ? 0 : static_cast<i32>(sign_extend((*this)[field], field.width));
  }
  Format format() const;
  // From a field that can only name a scalar register.
  Operand scalar_result(unsigned code, unsigned dwords) const;
  // From a source field of up to nine bits.
  Operand source(unsigned code, OperandType type, u32 literal = 0) const;
  bool is_null(unsigned code) const;
};

constexpr unsigned kFirstConstantCode = 128;
constexpr unsigned kDpp8Code = 233;
constexpr unsigned kDpp8FetchingCode = 234;
constexpr unsigned kSdwaCode = 249;
constexpr unsigned kDppCode = 250;
constexpr unsigned kLiteralCode = 255;

// Operands that no instruction can have, and on which LLVM 22's disassembler crashes.
bool has_impossible_operand(const Encoded& encoded);

// Completes an instruction whose opcode, size and text are known.
void read_fields(Instruction& instruction, const Encoded& encoded);

void read_scalar_fields(Instruction& instruction, const Encoded& encoded);
void read_vector_fields(Instruction& instruction, const Encoded& encoded);
// `which` is 0 for X and 1 for Y.
void read_dual_operation(Instruction& operation, const Encoded& encoded, unsigned which);
void read_memory_fields(Instruction& instruction, const Encoded& encoded);
// After read_vector_fields.
void read_conversion_selects(Instruction& instruction);
void read_matrix_fields(Instruction& instruction, const Encoded& encoded);

}  // namespace lanediff::fields
