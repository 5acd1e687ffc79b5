#include "emulator/memory_instructions.h"

namespace lanediff {

void execute_memory(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  switch (instruction.format) {
    case Format::Smem: execute_scalar_memory(port, wave, instruction); break;
    case Format::Ds: execute_lds(port, wave, instruction); break;
    case Format::Flat: execute_flat(port, wave, instruction); break;
    case Format::Global: execute_global(port, wave, instruction); break;
    case Format::Scratch: execute_scratch(port, wave, instruction); break;
    default: execute_buffer(port, wave, instruction);
  }
  port.close();
}

}  // namespace lanediff
