#pragma once

#include <memory>
#include <string>
#include <vector>

#include "isa/opcode.h"
#include "isa/registers.h"

namespace lanediff {

// The microcode formats (Vega 7nm, chapter 13), grouped by who executes them.
enum class Format : u8 {
  Unknown,
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  // Dual issue.
  Vopd,
  Vop3p,
  Smem,
  Ds,
  Flat,
  Global,
  Scratch,
  Mubuf,
  Mtbuf,
};

constexpr bool is_salu(Format format) { return format >= Format::Sop1 && format <= Format::Sopp; }
constexpr bool is_valu(Format format) { return format >= Format::Vop1 && format <= Format::Vop3p; }
constexpr bool is_memory(Format format) { return format >= Format::Smem; }
constexpr bool is_vmem(Format format) { return format >= Format::Flat; }

struct Operand {
  enum class Kind : u8 { None, Vector, Scalar, Constant, IsZero };

  Kind kind = Kind::None;
  u8 dwords = 0;
  Reg reg = 0;
  // Already widened to the operand's type.
  u64 constant = 0;

  static Operand of(Reg reg, unsigned dwords) {
    if (dwords == 0) return {};
    return {is_vector(reg) ? Kind::Vector : Kind::Scalar, static_cast<u8>(dwords), reg};
  }
  // NULL as a destination.
  static Operand discarded(unsigned dwords) { return {Kind::None, static_cast<u8>(dwords), kDiscarded}; }
  static Operand of_constant(u64 value, unsigned dwords = 1) {
    return {Kind::Constant, static_cast<u8>(dwords), 0, value};
  }

  explicit operator bool() const { return kind != Kind::None; }
  // Empty for a constant.
  RegisterRange registers() const {
    if (kind == Kind::IsZero) return {reg, 2};
    return {reg, static_cast<u16>(kind == Kind::Vector || kind == Kind::Scalar ? dwords : 0)};
  }
  // The value of an operand that is the same in all lanes. An absent one is 0.
  u64 uniform(const Registers& registers) const {
    if (kind == Kind::Scalar) return dwords == 1 ? registers.scalars[reg] : registers.pair(reg);
    if (kind == Kind::IsZero) [[unlikely]]
      return (registers.pair(reg) & registers.all_lanes) == 0 ? 1 : 0;
    return constant;
  }
  void set_uniform(Registers& registers, u64 value) const {
    if (dwords == 1) {
      registers.scalars[reg] = static_cast<u32>(value);
    } else {
      registers.set_pair(reg, value);
    }
  }
};

// The part of an operand that is read or written. The first seven are SDWA's codes.
enum class Part : u8 { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Whole, SecondDword };

struct SourceModifiers {
  Part part = Part::Whole;
  bool sign_extends = false;
  bool abs = false;
  bool neg = false;
  // An f16 source of a mixed-precision instruction.
  bool widens = false;

  bool operator==(const SourceModifiers&) const = default;
};

struct ResultModifiers {
  // What becomes of the bits outside `part`, by SDWA's codes.
  enum class Rest : u8 { Zero, SignExtend, Keep };

  Part part = Part::Whole;
  Rest rest = Rest::Zero;
  bool clamp = false;
  u8 omod = 0;

  bool operator==(const ResultModifiers&) const = default;
};

struct Dpp {
  static constexpr u8 kNoLane = 0xff;

  std::array<u8, kMaxLanes> source_lane{};
  // By the row and bank masks.
  u64 writable_lanes = 0;
  // A lane with no active source reads zero; otherwise it is not written.
  bool reads_zero = false;
  // A lane that is off still supplies its value.
  bool fetches_inactive = false;

  bool has_source(unsigned lane, u64 exec) const {
    return source_lane[lane] != kNoLane && (fetches_inactive || bit(exec, source_lane[lane]));
  }
  u64 lanes_read(u64 exec) const;
  u64 lanes_written(u64 exec) const;
};

struct Addressing {
  i32 offset = 0;
  i32 second_offset = 0;
  bool has_index = false;
  bool has_vector_offset = false;
  bool to_lds = false;
  // The cache policy: glc or sc0, and the bit for the next cache out, which is dlc, sc1, or on GFX11 glc
  // again. On GFX12 they are the two bits of the scope.
  bool has_near_bit = false;
  bool has_far_bit = false;
  // With ECC on, a 16-bit load zeroes the other half of its register.
  bool zeroes_other_half = false;
};

// What the sources of a memory instruction are.
enum MemorySource : u8 { kAddress, kData, kSecondData, kScalarBase, kScalarOffset };

// A decoded instruction. What the ALU needs comes first.
struct Instruction {
  // Null where the emulator itself must act: memory and control flow.
  Execute execute = nullptr;
  LaneKernel kernel = nullptr;
  // The bits of MODE that must be like the host's for the plain lane loop to be right.
  u32 mode_bits = 0;
  // SIMM16, a truth table, or op_sel.
  u32 immediate = 0;
  // The constant sources of a plain vector instruction, spread over all lanes: two registers for each source.
  std::shared_ptr<const std::array<Lanes, 6>> constants;
  Operand result;
  Operand flag_result;
  Operand flag_source;
  std::array<Operand, 5> sources;
  // The two operations of a dual issue. The whole has the first's opcode, no operands, and what both touch.
  std::shared_ptr<const std::array<Instruction, 2>> pair;

  // The second set is for the high half of a packed instruction.
  std::array<std::array<SourceModifiers, 3>, 2> source_modifiers;
  ResultModifiers result_modifiers;
  std::shared_ptr<const Dpp> dpp;
  Addressing addressing;

  // Null for an instruction that the emulator cannot run; `unsupported_reason` then says why.
  const Opcode* opcode = nullptr;
  std::string unsupported_reason;
  // The row's, even where the emulator cannot run it.
  OpClass op_class = OpClass::Plain;
  u8 passes = 0;
  Format format = Format::Unknown;
  bool is_sdwa = false;
  u8 size = 0;
  // Of a lane mask, in the wave that it was decoded for.
  u8 mask_dwords = 2;
  u64 address = 0;
  u64 branch_target = 0;
  std::string text;

  // Every register that it touches, but for EXEC as the mask of a vector instruction.
  std::vector<RegisterRange> reads;
  std::vector<RegisterRange> writes;

  u64 next_address() const { return address + size; }
  bool writes_exec() const;
  // Itself, or the two of a dual issue.
  std::span<const Instruction> operations() const { return pair ? *pair : std::span(this, 1); }
  // Itself, or that operation of a dual issue which writes `reg`.
  const Instruction& writer_of(Reg reg) const;
  bool is_atomic() const { return opcode->memory.kind == MemoryOperation::Kind::Atomic; }
  // It asks to see what other waves store.
  bool is_coherent() const { return addressing.has_near_bit || addressing.has_far_bit || is_atomic(); }
  // Whether some of the result register's old content survives in a lane that it writes.
  bool keeps_part_of_result() const;
  // The lanes of its vector operands that it touches, given the registers before it runs.
  u64 lanes_used(const Registers& registers) const;
  // Those that it writes.
  u64 lanes_written(const Registers& registers) const;
  // Derives `reads`, `writes` and the way to execute it from the operands. Throws Unsupported.
  void complete();
};

// How a hint, a wait or a nop is executed.
void do_nothing(Registers& registers, const Instruction& instruction);

}  // namespace lanediff
