#pragma once

// Operations that give each lane a value from that lane's inputs alone.

#include "reference/machine/code.h"

namespace lanediff::reference {

// Applies op.rule: once, where all lanes have the same inputs.
void run_rule(Wave& wave, const Op& op);

// A result that any doubt about an input puts wholly in doubt.
inline Scalar blurred(const Op& op, const Scalar* in, u64 bits) {
  Doubts doubts = 0;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (in[i].doubts != 0) doubts |= in[i].as_bits().doubts;
  }
  if ((doubts & kAddress) != 0) doubts = (doubts & ~kAddress) | kUnsettled;
  return Scalar::partly(bits & op.mask(), op.mask(), doubts);
}

// An intrinsic, by its name after "llvm.". It is applied to each element, with op.immediate counting the
// members of a struct result, or else the elements. A scalar result gets all elements of all arguments as its
// inputs.
struct NamedRule {
  std::string_view name;
  Rule rule;
  u32 flags = 0;
};

std::span<const NamedRule> integer_intrinsics();
std::span<const NamedRule> float_intrinsics();
std::span<const NamedRule> amdgpu_float_intrinsics();

}  // namespace lanediff::reference
