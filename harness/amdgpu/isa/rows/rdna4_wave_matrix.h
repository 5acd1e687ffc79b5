#pragma once

#include "isa/opcode_table.h"

namespace lanediff {

void add_rdna4_wave_matrix(OpcodeTable& table);

}  // namespace lanediff
