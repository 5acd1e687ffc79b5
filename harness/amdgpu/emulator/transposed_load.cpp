// RDNA4, section 11.6.2. The first 32 lanes each load eight elements, and every eight lanes transpose theirs.

#include "emulator/transposed_load.h"

#include "isa/narrow_float.h"
#include "support/error.h"

namespace lanediff {

void load_transposed(MemoryPort& port, Wave& wave, const Instruction& instruction,
                     const Addresses& addresses) {
  constexpr unsigned kLoaders = 32;
  constexpr unsigned kTile = 8;
  Registers& registers = wave.registers;
  if (registers.exec() == 0) return;
  if (registers.exec() != registers.all_lanes)
    throw Unsupported("`{}` is defined only with all lanes on", instruction.text);
  const unsigned bytes = instruction.opcode->memory.bytes;
  const LanePointers& from =
      port.open(wave, instruction,
                {Access::Space::Global, MemoryOperation::Kind::Load, low_bits(kLoaders), addresses, bytes,
                 instruction.result.registers()});
  // In a wave of 64, the upper lanes take the later half of each column.
  const unsigned items = kTile * kLoaders / registers.wave_size;
  const size_t size = bytes / kTile;
  for (unsigned lane = 0; lane < registers.wave_size; ++lane) {
    const unsigned first = lane % kLoaders / kTile * kTile + lane / kLoaders * items;
    for (unsigned item = 0; item < items; ++item) {
      const u8* element = from[first + item] + lane % kTile * size;
      set_packed_item(&registers.vector(instruction.result.reg), lane, item, 8 * size,
                      size == 1 ? *element : load<u16>(element));
    }
  }
}

}  // namespace lanediff
