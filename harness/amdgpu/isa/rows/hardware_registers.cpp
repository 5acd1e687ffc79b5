// MODE and the other hardware registers, and the clocks (Vega 7nm, sections 5.8, 6.6.1 and 7.2.4; RDNA3,
// section 3.4).

#include "isa/indexing.h"
#include "isa/opcode_table.h"
#include "support/error.h"

namespace lanediff {
namespace {

enum class Holds : u8 { Nothing, Mode, Apertures, Place, Cycles, CyclesHigh, ScratchLow, ScratchHigh };

Holds hardware_register(Family family, unsigned id) {
  if (id == 1) return Holds::Mode;
  if (family == Family::Gfx8) return id == 4 ? Holds::Place : Holds::Nothing;
  if (id == 15 && family != Family::Gfx12) return Holds::Apertures;
  if (family == Family::Gfx9) return id == 4 || id == 20 ? Holds::Place : Holds::Nothing;
  if (id == 30 && family == Family::Gfx12) return Holds::CyclesHigh;
  switch (id) {
    case 20: return Holds::ScratchLow;
    case 21: return Holds::ScratchHigh;
    case 23:
    case 24: return Holds::Place;
    case 29: return Holds::Cycles;
    default: return Holds::Nothing;
  }
}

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

// The bits of Registers::mode that are MODE's. RDNA has no indexing modes.
constexpr u32 mode_bits_of(Family family) {
  if (family == Family::Gfx8 || family == Family::Gfx9) return ~mode::kAlwaysTakesOmod;
  return ~(kIndexingModes | (family == Family::Gfx12 ? mode::kImpliedOnGfx12 : mode::kAlwaysTakesOmod));
}

u64 read_clock(Registers& registers) {
  registers.has_read_environment = true;
  return registers.last_clock_read = registers.clock;
}

template <Family Of>
void get_register(Registers& registers, const Instruction& instruction) {
  const HardwareField field(instruction.immediate);
  u32 value = 0;
  switch (hardware_register(Of, field.id)) {
    case Holds::Mode: value = registers.mode & mode_bits_of(Of); break;
    case Holds::Apertures: value = kLdsAperture >> 48 << 16 | kScratchAperture >> 48; break;
    case Holds::Place: registers.has_read_environment = true; break;
    case Holds::Cycles: value = read_clock(registers) & low_bits(Of == Family::Gfx12 ? 32 : 20); break;
    case Holds::CyclesHigh: value = read_clock(registers) >> 32; break;
    case Holds::ScratchLow: value = registers.scalars[kFlatScratch]; break;
    case Holds::ScratchHigh: value = registers.scalars[kFlatScratch + 1]; break;
    case Holds::Nothing:
      throw Unsupported("`{}` reads a hardware register that the emulator lacks", instruction.text);
  }
  instruction.result.set_uniform(registers, (value & field.mask) >> field.offset);
}

template <Family Of>
void set_register(Registers& registers, const Instruction& instruction) {
  const HardwareField field(instruction.immediate);
  const u32 value = instruction.sources[0].uniform(registers) << field.offset;
  const Holds holds = hardware_register(Of, field.id);
  if (holds == Holds::Mode) {
    replace_bits(registers.mode, field.mask & mode_bits_of(Of), value);
  } else if (Of == Family::Gfx10 && (holds == Holds::ScratchLow || holds == Holds::ScratchHigh)) {
    replace_bits(registers.scalars[kFlatScratch + (holds == Holds::ScratchHigh)], field.mask, value);
  } else {
    throw Unsupported("`{}` writes a hardware register that the emulator lacks", instruction.text);
  }
}

template <unsigned Offset>
void set_float_mode(Registers& registers, const Instruction& instruction) {
  replace_bits(registers.mode, 0xfU << Offset, instruction.immediate << Offset);
}

// RDNA3, section 5.3.
void ask_for_time(Registers& registers, const Instruction& instruction) {
  constexpr u32 kRealTime = 0x83;
  if (bits(instruction.immediate, 7, 0) != kRealTime)
    throw Unsupported("the emulator has nobody to answer `{}`", instruction.text);
  instruction.result.set_uniform(registers, read_clock(registers));
}

template <Family Of>
void add_accesses(OpcodeTable& table) {
  table.wave("s_getreg_b32", kDword, {}, get_register<Of>).in(OpClass::GetReg);
  table.wave("s_setreg_b32", {}, {kDword}, set_register<Of>).in(OpClass::SetReg).with(Trait::WritesMode);
}

void set_index(Registers& registers, const Instruction& instruction) {
  replace_bits(registers.scalars[kM0], 0xff, instruction.sources[0].uniform(registers));
}

void set_indexed_operands(Registers& registers, u32 operands) {
  replace_bits(registers.scalars[kM0], 0xf000, operands << 12);
}

}  // namespace

void add_hardware_registers(OpcodeTable& table) {
  switch (table.subtarget().family) {
    case Family::Gfx8: add_accesses<Family::Gfx8>(table); break;
    case Family::Gfx9: add_accesses<Family::Gfx9>(table); break;
    case Family::Gfx10: add_accesses<Family::Gfx10>(table); break;
    case Family::Gfx11: add_accesses<Family::Gfx11>(table); break;
    case Family::Gfx12: add_accesses<Family::Gfx12>(table); break;
  }
  table.wave("s_round_mode", {}, {}, set_float_mode<0>).with(Trait::WritesMode);
  table.wave("s_denorm_mode", {}, {}, set_float_mode<4>).in(OpClass::DenormMode).with(Trait::WritesMode);
  table.like("s_setreg_imm32_b32", "s_setreg_b32");
  table
      .wave("s_setvskip", {}, {kDword, kDword},
            [](Registers& registers, const Instruction& instruction) {
              const bool skips = bit(instruction.sources[0].uniform(registers),
                                     instruction.sources[1].uniform(registers) % 32);
              replace_bits(registers.mode, mode::kSkipVectors, skips ? ~0U : 0);
            })
      .in(OpClass::SetVskip)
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

  table
      .wave("s_memtime", kQword, {},
            [](Registers& registers, const Instruction& instruction) {
              instruction.result.set_uniform(registers, read_clock(registers));
            })
      .wait_event = WaitEvent::SmemAccess;
  table.like("s_memrealtime", "s_memtime");

  // The answer to a message comes back as a scalar load's does.
  table.wave("s_sendmsg_rtn_b32", kDword, {}, ask_for_time).wait_event = WaitEvent::SmemAccess;
  table.like("s_sendmsg_rtn_b64", "s_sendmsg_rtn_b32").result = kQword;
}

}  // namespace lanediff
