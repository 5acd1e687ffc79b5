// Flat, global and scratch instructions (Vega 7nm, chapter 9).

#include <fmt/core.h>

#include "emulator/memory_instructions.h"
#include "emulator/transfer.h"
#include "emulator/transposed_load.h"

namespace lanediff {
namespace {

using Variant = MemoryOperation::Variant;

// The scalar base, the instruction's offset and the vector address, summed.
Addresses addresses_of(const Registers& registers, const Instruction& instruction) {
  const Operand& vector = instruction.sources[kAddress];
  return Addresses(instruction.sources[kScalarBase].uniform(registers) + instruction.addressing.offset,
                   vector.dwords > 0 ? registers.vector(vector.reg) : kZeroLanes,
                   vector.dwords > 1 ? &registers.vector(vector.reg + 1) : nullptr);
}

LaneAddresses copy_of(const Addresses& addresses) {
  LaneAddresses all;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) all[lane] = addresses[lane];
  return all;
}

// On GCN 3, the upper half of FLAT_SCRATCH counts 256 bytes from a hidden base, and the lower is a size.
u64 flat_scratch_base(const Subtarget& subtarget, const Registers& registers) {
  return subtarget.has(Feature::GFX9Insts) ? registers.pair(kFlatScratch)
                                           : kScratchBase + (u64{registers.scalars[kFlatScratch + 1]} << 8);
}

// Only the low halves of the addresses count, as offsets from FLAT_SCRATCH.
void move_scratch(Transfer& transfer, const Wave& wave, u64 lanes, const Lanes& lows, u32 offset,
                  const Transfer::Piece& piece) {
  if (lanes == 0) return;
  const u64 base = flat_scratch_base(transfer.subtarget(), wave.registers);
  const u64 row_bytes = 4 * wave.registers.wave_size;
  if (base - wave.scratch_address() >= kScratchBytesPerWave || (base & (row_bytes - 1)) != 0) {
    throw OutOfBounds{.rule = BoundsRule::Scratch,
                      .message = fmt::format("FLAT_SCRATCH is {:#x}, which is not this wave's scratch",
                                             wave.registers.pair(kFlatScratch)),
                      .lanes = lanes};
  }
  const auto start = static_cast<u32>(scratch_offset(wave, 0, base));
  transfer.move(Access::Space::Scratch, lanes, Addresses(0, lows, nullptr, offset + start), piece);
}

// RDNA4, section 11.5.
void move_block(Transfer& transfer, const Wave& wave, const Instruction& instruction) {
  const Addresses first = addresses_of(wave.registers, instruction);
  // Copies, since a result may replace them.
  const Lanes lows = *first.low;
  const Lanes highs = first.high != nullptr ? *first.high : kZeroLanes;
  const u64 exec = wave.registers.exec();
  for (const unsigned i : LanesOf(instruction.immediate)) {
    const u64 base = first.base + u64{4} * i;
    if (instruction.format == Format::Scratch) {
      move_scratch(transfer, wave, exec, lows, base, transfer.dword(i));
    } else {
      transfer.move(Access::Space::Global, exec, Addresses(base, lows, &highs), transfer.dword(i));
    }
  }
}

// Hardware picks the memory before it adds the instruction's offset (RDNA3, section 11.1.1), so it sends
// these lanes to a wild global address.
void refuse_entry_by_offset(const Instruction& instruction, u64 lanes, const LaneAddresses& addresses,
                            BoundsRule rule) {
  u64 entering = 0;
  for (const unsigned lane : LanesOf(lanes)) {
    if ((addresses[lane] - instruction.addressing.offset) >> 32 != addresses[lane] >> 32)
      entering |= lane_bit(lane);
  }
  if (entering == 0) return;
  throw OutOfBounds{
      .rule = rule,
      .message = fmt::format("the flat address {:#x} lies outside its aperture, which hardware checks before "
                             "it adds the offset of {}",
                             addresses[std::countr_zero(entering)] - instruction.addressing.offset,
                             instruction.addressing.offset),
      .lanes = entering};
}

}  // namespace

u64 scratch_offset(const Wave& wave, unsigned lane, u64 address) {
  const u64 interleaved = address - wave.scratch_address();
  const unsigned lane_bits = std::countr_zero(wave.registers.wave_size);
  const u64 dword = interleaved / 4;
  return (dword & low_bits(lane_bits)) == lane ? (dword >> lane_bits) * 4 + interleaved % 4 : ~u32{0};
}

void execute_global(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  Transfer transfer(port, wave, instruction);
  const Variant variant = instruction.opcode->memory.variant;
  if (variant == Variant::Block) return move_block(transfer, wave, instruction);
  const Addresses addresses = addresses_of(wave.registers, instruction);
  if (variant == Variant::Transposed) return load_transposed(port, wave, instruction, addresses);
  if (instruction.opcode->memory.lds_address != MemoryOperation::LdsAddress::LaneId)
    return transfer.move(Access::Space::Global, wave.registers.exec(), addresses, transfer.whole());
  LaneAddresses by_lane = copy_of(addresses);
  for (u64 lane = 0; lane < wave.registers.wave_size; ++lane) by_lane[lane] += 4 * lane;
  transfer.move(Access::Space::Global, wave.registers.exec(), by_lane, transfer.whole());
}

void execute_scratch(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  Transfer transfer(port, wave, instruction);
  if (instruction.opcode->memory.variant == Variant::Block) return move_block(transfer, wave, instruction);
  const Addresses addresses = addresses_of(wave.registers, instruction);
  move_scratch(transfer, wave, wave.registers.exec(), *addresses.low, addresses.base, transfer.whole());
}

void execute_flat(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  const u64 exec = wave.registers.exec();
  if (exec == 0) return;
  Transfer transfer(port, wave, instruction);
  const Addresses parts = addresses_of(wave.registers, instruction);
  // Nearly always, all lanes are in one memory, with the instruction's offset and without it.
  Survey survey;
  survey.take(parts, exec, 1);
  const u64 aperture = (survey.extent.first - parts.base) >> 32 << 32;
  if (survey.pattern != Survey::Pattern::Far && survey.extent.first >> 32 << 32 == aperture &&
      (survey.extent.end - 1) >> 32 << 32 == aperture) {
    if (aperture == kScratchAperture)
      return move_scratch(transfer, wave, exec, *parts.low, parts.base, transfer.whole());
    if (aperture != kLdsAperture) return transfer.move(Access::Space::Global, exec, parts, transfer.whole());
    return transfer.move(Access::Space::Lds, exec, Addresses(0, *parts.low, nullptr, parts.base),
                         transfer.whole());
  }

  // Copies, since one memory's result may replace them.
  const Lanes lows = *parts.low;
  LaneAddresses addresses = copy_of(parts);
  u64 in_lds = 0;
  u64 in_scratch = 0;
  for (const unsigned lane : LanesOf(exec)) {
    const u64 own = addresses[lane] >> 32 << 32;
    if (own == kLdsAperture) in_lds |= lane_bit(lane);
    if (own == kScratchAperture) in_scratch |= lane_bit(lane);
  }
  refuse_entry_by_offset(instruction, in_lds, addresses, BoundsRule::Lds);
  refuse_entry_by_offset(instruction, in_scratch, addresses, BoundsRule::Scratch);
  for (const unsigned lane : LanesOf(in_lds)) addresses[lane] -= kLdsAperture;
  transfer.move(Access::Space::Global, exec & ~in_lds & ~in_scratch, addresses, transfer.whole());
  transfer.move(Access::Space::Lds, in_lds, addresses, transfer.whole());
  move_scratch(transfer, wave, in_scratch, lows, parts.base, transfer.whole());
}

}  // namespace lanediff
