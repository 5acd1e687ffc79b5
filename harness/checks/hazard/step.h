#pragma once

#include "isa/instruction.h"
#include "isa/processor.h"

namespace lanediff::hazard {

// The classes of instruction that the wait-state tables tell apart. An instruction may be in several.
using Kinds = u64;
enum Kind : Kinds {
  kSalu = 1ULL << 0,
  // Matrix instructions are not counted as VALU.
  kValu = 1ULL << 1,
  kVmem = 1ULL << 2,
  kLds = 1ULL << 3,

  // Each matrix instruction is one of these three. They take f64, f32 and narrower inputs, but before CDNA3
  // f32 goes through the XDL pipeline too.
  kDgemm = 1ULL << 4,
  kSgemm = 1ULL << 5,
  kXdl = 1ULL << 6,
  kMatrix = kDgemm | kSgemm | kXdl,

  kDot = 1ULL << 7,
  kTranscendental = 1ULL << 8,
  kDpp = 1ULL << 9,
  kReadLane = 1ULL << 10,
  kReadFirstLane = 1ULL << 11,
  kWriteLane = 1ULL << 12,
  kPermlane = 1ULL << 13,
  kDivFmas = 1ULL << 14,
  kSelect = 1ULL << 15,
  kFma64 = 1ULL << 16,
  kShift64 = 1ULL << 17,
  kAgprRead = 1ULL << 18,
  kAgprWrite = 1ULL << 19,
  // SDWA or op_sel places its result within the register.
  kPlacesResult = 1ULL << 20,
  // It is still reading its data, of over 64 bits, when the next instruction issues.
  kWideStore = 1ULL << 21,
  kLdsAddressInM0 = 1ULL << 22,
  kMessage = 1ULL << 23,
  kRelativeMove = 1ULL << 24,
  kSetreg = 1ULL << 25,
  kSetregOfVskip = 1ULL << 26,
  kSetvskip = 1ULL << 27,
  kGetreg = 1ULL << 28,
  kReturnFromTrap = 1ULL << 29,
};

// An instruction as the rules see it.
struct Step {
  Step(const Instruction& decoded, Generation generation);

  const Instruction* instruction;
  Kinds kinds = 0;
  // How many wait states it counts for.
  u8 wait_states = 1;
  // Of a matrix instruction.
  u8 passes = 0;

  bool is(Kinds any_of) const { return (kinds & any_of) != 0; }
};

}  // namespace lanediff::hazard
