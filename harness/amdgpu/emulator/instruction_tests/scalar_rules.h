#pragma once

// What each scalar ALU instruction computes, written from the manuals (Vega 7nm, sections 12.1 to 12.4;
// RDNA3 and RDNA4, sections 16.1 to 16.4). The later ones have the old names as aliases.

#include <functional>

#include "emulator/instruction_tests/operands.h"

namespace lanediff::oracle {

struct ScalarInputs {
  Wide a = 0;
  Wide b = 0;
  // What the destination held.
  Wide old = 0;
  // These two are results as well.
  bool scc = false;
  u64 exec = 0;
};

struct ScalarRule {
  std::string name;
  // The result's, or "-", and then the sources'. A 16-bit source is SOPK's constant.
  std::string kinds;
  std::function<Wide(ScalarInputs&)> compute;
  bool scc_is_nonzero = false;
};

const std::vector<ScalarRule>& scalar_rules();

}  // namespace lanediff::oracle
