#pragma once

#include "isa/instruction.h"

namespace lanediff {

// Makes `whole` run two complete operations at once, so that neither sees the other's result (RDNA3,
// section 7.6).
void issue_together(Instruction& whole, Instruction first, Instruction second);

}  // namespace lanediff
