#pragma once

#include "checks/hazard/step.h"

namespace lanediff::hazard {

// What has no number among the registers gets one past them, so that every rule is about an overlap.
constexpr Reg kHardwareRegister0 = kRegisterEnd;
constexpr Reg kHardwareRegisterCount = 64;
constexpr RegisterRange kModeRegister{kHardwareRegister0 + 1, 1};
constexpr RegisterRange kTrapStatusRegister{kHardwareRegister0 + 3, 1};
constexpr RegisterRange kDoublePipeline{kHardwareRegister0 + kHardwareRegisterCount, 1};

constexpr RegisterRange kScalars{0, kScc};
constexpr RegisterRange kVccPair{kVcc, 2};
constexpr RegisterRange kExecPair{kExec, 2};
constexpr RegisterRange kM0Alone{kM0, 1};
constexpr RegisterRange kVgprs{kVgpr0, kAgpr0 - kVgpr0};
constexpr RegisterRange kAgprs{kAgpr0, kRegisterEnd - kAgpr0};
constexpr RegisterRange kVectors{kVgpr0, kRegisterEnd - kVgpr0};
constexpr RegisterRange kHardwareRegisters{kHardwareRegister0, kHardwareRegisterCount};

using Roles = u16;
enum Role : Roles {
  // One bit for each of Instruction::sources.
  kSource0 = 1 << 0,
  kSource1 = 1 << 1,
  kSource2 = 1 << 2,
  kSources = 0x1f,
  kStoreData = 1 << kData | 1 << kSecondData,
  // Of a matrix instruction: C, and all the rest (A, B, an index, scales).
  kAccumulator = kSource2,
  kFactors = kSources & ~kAccumulator,

  kFlagSource = 1 << 5,
  // VCC or EXEC, read as VCCZ or EXECZ.
  kZeroTest = 1 << 6,
  // M0 and FLAT_SCRATCH, where they are part of an address.
  kHiddenAddress = 1 << 7,
  kResults = 1 << 8,
  // The result register, if some of its old bits survive.
  kKeptResult = 1 << 9,
  // What s_getreg or s_setreg names.
  kNamedRegister = 1 << 10,
  // No operand: the instruction depends on, or affects, the whole of `within`.
  kImplied = 1 << 11,
};

class Ranges {
 public:
  void add(RegisterRange range) { ranges_.at(count_++) = range; }
  bool empty() const { return count_ == 0; }
  const RegisterRange* begin() const { return ranges_.data(); }
  const RegisterRange* end() const { return ranges_.data() + count_; }

 private:
  std::array<RegisterRange, 12> ranges_;
  size_t count_ = 0;
};

// One side of a rule: which instructions, and which of their registers.
struct Operands {
  Kinds kinds;
  Roles roles;
  RegisterRange within;
  Kinds except = 0;

  auto key() const { return std::tuple(kinds, roles, within.first, within.count, except); }
  bool concerns(const Step& step) const { return step.is(kinds) && !step.is(except); }
  // Empty for an instruction that it does not concern.
  Ranges of(const Step& step) const;
};

}  // namespace lanediff::hazard
