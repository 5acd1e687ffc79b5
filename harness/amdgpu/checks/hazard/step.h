#pragma once

#include "isa/instruction.h"

namespace lanediff::hazard {

// The kinds of instruction that the rules tell apart: a bit for each OpClass, and some that follow from the
// format and the operands.
using Kinds = u64;

constexpr Kinds kind_of(OpClass op_class) { return Kinds{1} << static_cast<unsigned>(op_class); }

enum Kind : Kinds {
  kDgemm = kind_of(OpClass::Dgemm),
  kSgemm = kind_of(OpClass::Sgemm),
  kXdl = kind_of(OpClass::Xdl),
  kDot = kind_of(OpClass::Dot),
  kTrans = kind_of(OpClass::Trans),
  kReadLane = kind_of(OpClass::ReadLane),
  kReadFirstLane = kind_of(OpClass::ReadFirstLane),
  kWriteLane = kind_of(OpClass::WriteLane),
  kPermlane = kind_of(OpClass::Permlane),
  kDivFmas = kind_of(OpClass::DivFmas),
  kCndMask = kind_of(OpClass::CndMask),
  kFma64 = kind_of(OpClass::Fma64),
  kMad64 = kind_of(OpClass::Mad64),
  kShift64 = kind_of(OpClass::Shift64),
  kFp8ToF32 = kind_of(OpClass::Fp8ToF32),
  kAccVgprRead = kind_of(OpClass::AccVgprRead),
  kAccVgprWrite = kind_of(OpClass::AccVgprWrite),
  kVectorNop = kind_of(OpClass::VectorNop),
  kAddTid = kind_of(OpClass::AddTid),
  kFloatAtomic = kind_of(OpClass::FloatAtomic),
  kMessage = kind_of(OpClass::Message),
  kMovRel = kind_of(OpClass::MovRel),
  kSetReg = kind_of(OpClass::SetReg),
  kGetReg = kind_of(OpClass::GetReg),
  kSetVskip = kind_of(OpClass::SetVskip),
  kDenormMode = kind_of(OpClass::DenormMode),
  kRfe = kind_of(OpClass::Rfe),
  kInstPrefetch = kind_of(OpClass::InstPrefetch),
  kMatrix = kDgemm | kSgemm | kXdl,

  kSalu = kind_of(OpClass::Count),
  // Matrix instructions are not counted as VALU.
  kValu = kSalu << 1,
  kVmem = kSalu << 2,
  kLds = kSalu << 3,
  kDpp = kSalu << 4,
  // SDWA or op_sel places its result within the register.
  kPlacesResult = kSalu << 5,
  // It is still reading its data, of over 64 bits, when the next instruction issues.
  kWideStore = kSalu << 6,
  kLdsDma = kSalu << 7,
  kSetRegOfVskip = kSalu << 8,
  // As kWideStore, but to a buffer with an SGPR as its offset.
  kOffsetWideStore = kSalu << 9,
};

// An instruction as the rules see it.
struct Step {
  explicit Step(const Instruction& decoded);

  const Instruction* instruction;
  Kinds kinds = 0;
  // How many wait states it counts for.
  u8 wait_states = 1;
  // Of a matrix instruction.
  u8 passes = 0;

  bool is(Kinds any_of) const { return (kinds & any_of) != 0; }
};

}  // namespace lanediff::hazard
