#pragma once

#include "isa/instruction.h"

namespace lanediff {

// From the fields of a DPP dword (Vega 7nm, section 13.3.9). Throws Unsupported for a reserved control.
Dpp make_dpp(unsigned control, unsigned row_mask, unsigned bank_mask, bool bound_control);

}  // namespace lanediff
