#pragma once

#include "reference/machine/code.h"

namespace lanediff::reference {

// The first input is a pointer into op.space, and op.immediate is added to it. A store's second is its value.
void run_load(Wave& wave, const Op& op);
void run_store(Wave& wave, const Op& op);
// op.rule gives the new value from the old one and the inputs after the pointer. The result is the old one.
void run_atomic(Wave& wave, const Op& op);
// By the name that atomicrmw has for it, or "cmpxchg". Null if there is none.
Rule atomic_rule(std::string_view name);
void run_fence(Wave& wave, const Op& op);

// Inputs: to, from, the length. op.immediate is the source's space.
void run_copy_memory(Wave& wave, const Op& op);
// Inputs: to, the byte, the length.
void run_fill_memory(Wave& wave, const Op& op);
// Loads nothing, but has memory made up by its type, before a copy takes it as bytes.
void run_touch(Wave& wave, const Op& op);
// Inputs: a global pointer and one into LDS, to which each lane adds its place. op.immediate is added to
// both. Where a third input is false, zeros are loaded.
void run_load_to_lds(Wave& wave, const Op& op);

// The input counts elements of op.immediate bytes. op.text is the name.
void run_allocate(Wave& wave, const Op& op);
// Makes the private object of the input undef.
void run_forget(Wave& wave, const Op& op);
void run_save_stack(Wave& wave, const Op& op);
void run_restore_stack(Wave& wave, const Op& op);
// The second input, or poison if it has left the object of the first.
void run_stay_in_bounds(Wave& wave, const Op& op);
// Ends the run if the second input has jumped from the first one's object to another's stretch of addresses,
// which an access alone cannot tell.
void run_forbid_jump(Wave& wave, const Op& op);

// From the space op.immediate to op.space. The second input is the upper half of a 32-bit constant address.
Scalar cast_pointer_rule(const Op& op, const Scalar* in);
Scalar pointer_to_integer_rule(const Op& op, const Scalar* in);
Scalar integer_to_pointer_rule(const Op& op, const Scalar* in);
// Whether a flat pointer leads into op.space.
Scalar is_in_space_rule(const Op& op, const Scalar* in);

// Inputs: the four words of a buffer resource, the index, the offset and the scalar offset. The results are
// the address of op.width bits that lie op.immediate bytes further on, and whether they are in range. kExact
// says that the access has an index.
void run_buffer_address(Wave& wave, const Op& op);
// Runs the next operation for the lanes whose input is true. In the others, that one's result is 0.
void run_guard(Wave& wave, const Op& op);

}  // namespace lanediff::reference
