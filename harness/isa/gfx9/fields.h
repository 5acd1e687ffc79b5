#pragma once

// The microcode formats of Vega and CDNA (chapter 13 of their manuals). All of these throw Unsupported.

#include <span>

#include "isa/instruction.h"
#include "isa/processor.h"

namespace lanediff::gfx9 {

// Reserved SDWA selectors, and a literal in a format that has none. LLVM 22's disassembler crashes on these.
bool has_impossible_operand(std::span<const u8> code);

// Fills in the format, operands and modifiers of an instruction whose opcode is known.
void read_fields(Instruction& instruction, std::span<const u8> code, const Processor& processor);

// `word` is the first 64 bits; a 32-bit format has its literal in the upper half.
void read_scalar_fields(Instruction& instruction, u64 word);
void read_vector_fields(Instruction& instruction, u64 word);
void read_memory_fields(Instruction& instruction, u64 word, const Processor& processor);
// After read_vector_fields.
void read_conversion_selects(Instruction& instruction);
// A scaled product has 128 bits.
void read_matrix_fields(Instruction& instruction, std::span<const u8> code, const Processor& processor);

constexpr unsigned kSdwaCode = 249;
constexpr unsigned kLiteralCode = 255;

// From a source field of up to nine bits.
Operand source_operand(unsigned code, OperandType type, u32 literal = 0);

}  // namespace lanediff::gfx9
