#pragma once

#include <string>

#include "isa/instruction.h"

namespace lanediff {

// One execution of one instruction. A repeated run with the same disturbance reaches it again.
struct Site {
  u64 workgroup = 0;
  unsigned wave = 0;
  // The wave's instruction count, this one included.
  u64 clock = 0;
  const Instruction* instruction = nullptr;
};

// An access outside what the kernel was given. Thrown inside the emulator, and returned as a Stop.
struct OutOfBounds {
  // global, read-only, lds, scratch, alignment, register or jump
  std::string rule;
  // The buffer that the address is near, if any.
  std::string buffer;
  std::string message;
  u64 lanes = 0;
  // False where no source, however faulty, asks for it.
  bool kernel_can_cause = true;
};

// Why a run ended.
struct Stop {
  enum class Kind : u8 { Finished, OutOfBounds, Trapped, Repeating, StepLimit, Unsupported };

  Kind kind = Kind::Finished;
  std::string message;
  Site site;
  OutOfBounds fault;
};

}  // namespace lanediff
