#pragma once

#include "reference/machine/code.h"

namespace lanediff::reference {

enum class Integer : u8 {
  Add,
  Subtract,
  Multiply,
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  And,
  Or,
  Xor,
  Divide,
  DivideSigned,
  Remainder,
  RemainderSigned,
  Equal,
  Unequal,
  Less,
  AtMost,
  LessSigned,
  AtMostSigned,
  // These two ignore their second input.
  Resize,
  ExtendSigned,
  // The second input, a pointer, plus the first, signed, times op.immediate.
  Offset,
};

// For two inputs of at most 64 bits. Sets op.run and op.rule.
void choose_integer_operation(Op& op, Integer operation);
// The inverse.
std::optional<Integer> integer_operation_of(const Op& op);

}  // namespace lanediff::reference
