#pragma once

// RDNA 4's dot products as docs/emulator.md states them, in whole numbers of units.

#include "emulator/instruction_tests/float_format.h"

namespace lanediff::oracle {

struct GroupedFactor {
  // Of f16, bf16, fp8 or bf8. Bits above the code are ignored.
  GroupedFactor(std::string_view type, u32 code);

  double value;
  // That of its field, so that a denormal has the least normal number's.
  int exponent;
};

using GroupedProduct = std::array<GroupedFactor, 2>;

// One step, of one or two groups. Each has the products of a dword of factors of `width` bits.
u64 grouped_sum(std::span<const GroupedProduct> products, unsigned width, const FloatFormat& out, u64 c,
                bool saturates_f16);

// A dword of factors. Most are finite and of similar sizes, so that many terms show in a sum.
u32 pointed_factors(std::string_view type, Random& random);

}  // namespace lanediff::oracle
