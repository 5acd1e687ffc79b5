#pragma once

#include "scan/decoded_code.h"

namespace lanediff::scan {

// What a write of EXEC does to the lanes that were on.
enum class ExecChange : u8 {
  // It can only turn lanes off.
  Narrows,
  // It keeps them on, or brings back a mask that was saved.
  Widens,
  // It may go over to other lanes, as at an `else`.
  Moves,
};

ExecChange exec_change_of(const DecodedCode& code, const Instruction& writer);

}  // namespace lanediff::scan
