// Vega 7nm, sections 10.3.3 and 12.13.

#include "emulator/lds_variants.h"
#include "emulator/memory_instructions.h"
#include "emulator/transfer.h"
#include "support/error.h"

namespace lanediff {
namespace {

using LdsAddress = MemoryOperation::LdsAddress;

// ds_append and ds_consume: one update for the wave, whose old value every lane gets.
void update_counter(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const u64 exec = registers.exec();
  if (exec == 0) return;
  if (instruction.opcode->has(Trait::ReadsM0) && bits(registers.scalars[kM0], 15, 0) != 0) {
    throw Unsupported("the manuals and LLVM disagree on whether `{}` adds M0 to its address",
                      instruction.text);
  }
  LaneAddresses addresses;
  addresses.fill(instruction.addressing.offset);
  const MemoryOperation& operation = instruction.opcode->memory;
  u8* at = port.open(wave, instruction,
                     {Access::Space::Lds, operation.kind, exec, addresses, 4, {}})[std::countr_zero(exec)];
  const auto old = static_cast<u32>(update_atomically(at, operation, std::popcount(exec), 0));
  for (const unsigned lane : LanesOf(exec)) registers.vector(instruction.result.reg)[lane] = old;
}

// Two equal offsets make one access, with the first data.
void repeat_first_result(Registers& registers, const Operand& result) {
  const unsigned half = result.dwords / 2;
  for (unsigned i = 0; i < half; ++i) {
    for (const unsigned lane : LanesOf(registers.exec()))
      registers.vector(result.reg + half + i)[lane] = registers.vector(result.reg + i)[lane];
  }
}

const Lanes& bases_of(const Registers& registers, const Instruction& instruction, Lanes& spare) {
  if (instruction.opcode->memory.lds_address != LdsAddress::LaneId) {
    const Operand& address = instruction.sources[kAddress];
    // The first half's result may replace the second half's address.
    const bool is_replaced = instruction.result.registers().contains(address.reg);
    return is_replaced ? spare = registers.vector(address.reg) : registers.vector(address.reg);
  }
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    spare[lane] = bits(registers.scalars[kM0], 15, 0) + 4 * lane;
  return spare;
}

}  // namespace

void execute_lds(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  const MemoryOperation& operation = instruction.opcode->memory;
  if (operation.variant != MemoryOperation::Variant::Plain)
    return execute_lds_variant(port, wave, instruction);
  if (operation.lds_address == LdsAddress::M0) return update_counter(port, wave, instruction);
  const Registers& registers = wave.registers;
  Transfer transfer(port, wave, instruction);
  Lanes spare;
  const Lanes& bases = bases_of(registers, instruction, spare);
  const Addresses first(0, bases, nullptr, instruction.addressing.offset);
  if (operation.pair_stride == 0)
    return transfer.move(Access::Space::Lds, registers.exec(), first, transfer.whole());

  const Addresses second(0, bases, nullptr, instruction.addressing.second_offset);
  const Operand& source = instruction.sources[kSecondData];
  // A copy, since the first half's result may replace it.
  std::array<Lanes, 2> data;
  if (source) std::copy_n(&registers.vector(source.reg), source.dwords, data.begin());
  transfer.move(Access::Space::Lds, registers.exec(), first, transfer.whole());
  if (source && instruction.addressing.offset == instruction.addressing.second_offset)
    return repeat_first_result(wave.registers, instruction.result);
  transfer.move(Access::Space::Lds, registers.exec(), second,
                {operation.bytes, operation.bytes / 4U, data.data(), source.reg});
}

}  // namespace lanediff
