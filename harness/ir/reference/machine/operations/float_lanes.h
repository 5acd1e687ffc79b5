#pragma once

// Sums, products, negations and comparisons of floats and doubles for a whole wave. This gives what
// `evaluate` does, bounds included, and leaves to it each lane that is out of the ordinary: not finite, near
// an underflow that may be flushed, or in other doubt than a bound.

#include "reference/machine/code.h"

namespace lanediff::reference {

// Applies op.rule to `active`. The result must be none of the inputs.
using FloatLanes = void (*)(const Op& op, std::span<const Register* const> in, Register& result,
                            LaneMask active);

// Null where only the rule can do it.
FloatLanes float_lanes_for(const Op& op);
Run float_run_for(const Op& op);

}  // namespace lanediff::reference
