// MODE and the other hardware registers, and the clocks (Vega 7nm, sections 5.8, 6.6.1 and 7.2.4).

#include "isa/opcode_table.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr unsigned kModeRegister = 1;
constexpr unsigned kHardwareIdRegister = 4;
constexpr unsigned kAperturesRegister = 15;
constexpr unsigned kChipletIdRegister = 20;

struct HardwareField {
  explicit HardwareField(u32 simm16)
      : id(bits(simm16, 5, 0)),
        offset(bits(simm16, 10, 6)),
        mask(static_cast<u32>(low_bits(bits(simm16, 15, 11) + 1) << offset)) {}

  unsigned id;
  unsigned offset;
  u32 mask;
};

void replace_bits(u32& word, u32 mask, u32 value) { word = (word & ~mask) | (value & mask); }

void get_register(Registers& registers, const Instruction& instruction) {
  const HardwareField field(instruction.immediate);
  u32 value = 0;
  if (field.id == kModeRegister) {
    value = registers.mode;
  } else if (field.id == kAperturesRegister) {
    value = kLdsAperture >> 48 << 16 | kScratchAperture >> 48;
  } else if (field.id == kHardwareIdRegister || field.id == kChipletIdRegister) {
    registers.has_read_environment = true;
  } else {
    throw Unsupported("`{}` reads a hardware register that the emulator lacks", instruction.text);
  }
  instruction.result.set_uniform(registers, (value & field.mask) >> field.offset);
}

void set_register(Registers& registers, const Instruction& instruction) {
  const HardwareField field(instruction.immediate);
  if (field.id != kModeRegister)
    throw Unsupported("`{}` writes a hardware register that the emulator lacks", instruction.text);
  replace_bits(registers.mode, field.mask, instruction.sources[0].uniform(registers) << field.offset);
}

void set_index(Registers& registers, const Instruction& instruction) {
  replace_bits(registers.scalars[kM0], 0xff, instruction.sources[0].uniform(registers));
}

void set_indexed_operands(Registers& registers, u32 operands) {
  replace_bits(registers.scalars[kM0], 0xf000, operands << 12);
}

}  // namespace

void add_hardware_registers(OpcodeTable& table) {
  table.wave("s_getreg_b32", kDword, {}, get_register);
  table.wave("s_setreg_b32", {}, {kDword}, set_register).with(Trait::WritesMode);
  table.like("s_setreg_imm32_b32", "s_setreg_b32");
  table
      .wave("s_setvskip", {}, {kDword, kDword},
            [](Registers& registers, const Instruction& instruction) {
              const bool skips = bit(instruction.sources[0].uniform(registers),
                                     instruction.sources[1].uniform(registers) % 32);
              replace_bits(registers.mode, mode::kSkipVectors, skips ? ~0U : 0);
            })
      .with(Trait::WritesMode);

  table
      .wave("s_set_gpr_idx_on", {}, {kDword},
            [](Registers& registers, const Instruction& instruction) {
              set_index(registers, instruction);
              set_indexed_operands(registers, instruction.immediate >> 8);
              registers.mode |= mode::kGprIndexing;
            })
      .with(Trait::ReadsM0, Trait::WritesM0, Trait::WritesMode);
  table
      .wave("s_set_gpr_idx_off", {}, {},
            [](Registers& registers, const Instruction&) { registers.mode &= ~mode::kGprIndexing; })
      .with(Trait::WritesMode);
  table.wave("s_set_gpr_idx_idx", {}, {kDword}, set_index).with(Trait::ReadsM0, Trait::WritesM0);
  table
      .wave("s_set_gpr_idx_mode", {}, {},
            [](Registers& registers, const Instruction& instruction) {
              set_indexed_operands(registers, instruction.immediate);
            })
      .with(Trait::ReadsM0, Trait::WritesM0);

  table.wave("s_memtime", kQword, {}, [](Registers& registers, const Instruction& instruction) {
    registers.has_read_environment = true;
    instruction.result.set_uniform(registers, registers.clock);
  });
  table.like("s_memrealtime", "s_memtime");
}

}  // namespace lanediff
