#pragma once

#include "emulator/memory_port.h"

namespace lanediff {

// global_load_tr_b64 and global_load_tr_b128.
void load_transposed(MemoryPort& port, Wave& wave, const Instruction& instruction,
                     const Addresses& addresses);

}  // namespace lanediff
