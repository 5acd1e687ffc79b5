#pragma once

// Branches, calls, and the operations that pass values on.

#include "reference/machine/code.h"

namespace lanediff::reference {

// op.immediate is the first edge. A branch's first is for true. A switch's first is its default, and its
// inputs after the condition are the cases.
void run_jump(Wave& wave, const Op& op);
void run_branch(Wave& wave, const Op& op);
void run_switch(Wave& wave, const Op& op);
// op.width counts the results. op.immediate and op.input_width are the signature.
void run_call(Wave& wave, const Op& op);
void run_return(Wave& wave, const Op& op);
void run_end_of_program(Wave& wave, const Op& op);
// Ends the run as op.immediate says, with op.text.
void run_stop(Wave& wave, const Op& op);

// Into a fresh register, and into one whose other lanes stay.
void run_copy(Wave& wave, const Op& op);
void run_keep(Wave& wave, const Op& op);
// The inputs must not be poison or undef. op.text says what demands it.
void run_require_defined(Wave& wave, const Op& op);
void run_assume(Wave& wave, const Op& op);
void run_select(Wave& wave, const Op& op);
Scalar select_rule(const Op& op, const Scalar* in);
Scalar freeze_rule(const Op& op, const Scalar* in);
// The first input, or poison unless it is from the second up to the third, which may wrap.
Scalar range_rule(const Op& op, const Scalar* in);
// The same for a wave, with constant bounds.
void run_range(Wave& wave, const Op& op);

}  // namespace lanediff::reference
