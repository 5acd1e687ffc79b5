// Vega 7nm, section 7.2.

#include "emulator/address_map.h"
#include "emulator/buffer_resource.h"
#include "emulator/memory_instructions.h"
#include "emulator/transfer.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Each part of an address loses the bits that would misalign it.
u64 aligned(const Instruction& instruction, u64 part) {
  return part & ~u64{std::min<u8>(instruction.opcode->memory.bytes, 4) - 1U};
}

bool is_scratch(const Instruction& instruction) {
  return instruction.opcode->memory.variant == MemoryOperation::Variant::ScalarScratch;
}

u64 offset_of(const Registers& registers, const Instruction& instruction) {
  const u64 unit = is_scratch(instruction) ? 64 : 1;
  return aligned(instruction, instruction.sources[kScalarOffset].uniform(registers) * unit) +
         aligned(instruction, instruction.addressing.offset);
}

}  // namespace

u64 scalar_address(const Registers& registers, const Instruction& instruction) {
  const Operand& base = instruction.sources[kScalarBase];
  const bool through_resource = instruction.opcode->memory.through_resource;
  return aligned(instruction,
                 through_resource ? BufferResource(registers, base.reg).base : base.uniform(registers)) +
         offset_of(registers, instruction);
}

void execute_scalar_memory(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  using Kind = MemoryOperation::Kind;
  Registers& registers = wave.registers;
  const MemoryOperation& operation = instruction.opcode->memory;
  const Operand& data = instruction.sources[kData];
  const u64 base = instruction.sources[kScalarBase].uniform(registers);
  if (is_scratch(instruction) && base - kScratchBase < kMaxWavesPerWorkgroup * kScratchBytesPerWave)
    throw Unsupported("the emulator keeps scratch by lane, where `{}` cannot reach it", instruction.text);
  u64 bytes = operation.bytes;
  if (operation.through_resource) {
    const BufferResource resource(registers, instruction.sources[kScalarBase].reg);
    const u64 size = align_up(u64{resource.records} * std::max(resource.stride, 1U), std::min<u64>(bytes, 4));

    // Dwords out of range read as zero and are not written. An atomic is all or nothing.
    bytes = std::min(bytes, size - std::min(offset_of(registers, instruction), size));
    if (operation.kind == Kind::Atomic && bytes != operation.bytes) bytes = 0;
  }

  std::array<u32, 16> loaded{};
  if (bytes != 0) {
    const Addresses addresses(scalar_address(registers, instruction));
    const RegisterRange moved = (operation.kind == Kind::Load ? instruction.result : data).registers();
    u8* at = port.open(
        wave, instruction,
        {Access::Space::Global, operation.kind, 1, addresses, static_cast<unsigned>(bytes), moved})[0];
    if (operation.kind == Kind::Load) {
      std::memcpy(loaded.data(), at, bytes);
    } else if (operation.kind == Kind::Store) {
      std::memcpy(at, &registers.scalars[data.reg], bytes);
    } else {
      store(loaded.data(), update_atomically(at, operation, data.uniform(registers),
                                             instruction.sources[kSecondData].uniform(registers)));
    }
  }
  if (operation.is_signed) loaded[0] = static_cast<u32>(sign_extend(loaded[0], 8 * operation.bytes));
  std::copy_n(loaded.begin(), instruction.result.dwords, &registers.scalars[instruction.result.reg]);
}

}  // namespace lanediff
