#pragma once

// What each atomic leaves in memory, written from the manuals (Vega 7nm, 12.13 and 12.14; CDNA4, 9.2; RDNA3
// and RDNA4, chapter 13).

#include <functional>

#include "emulator/instruction_tests/operands.h"

namespace lanediff::oracle {

struct AtomicInputs {
  Wide old = 0;
  // In the order of the instruction's operands.
  Wide data = 0;
  Wide second = 0;
  bool flushes_inputs = false;
  bool flushes_result = false;
  // RDNA 4's min and max: a number beats any NaN, and what is flushed stays so.
  bool prefers_numbers = false;
};

struct AtomicRule {
  // What follows flat_atomic_ and the like, and what follows ds_. Either may be empty.
  std::string name;
  std::string lds_name;
  Kind kind;
  std::function<Wide(const AtomicInputs&)> update;
  bool has_second = false;

  // A 16-bit rule runs on both halves of a dword.
  unsigned dwords() const { return kind.dwords(); }
};

const std::vector<AtomicRule>& atomic_rules();

}  // namespace lanediff::oracle
