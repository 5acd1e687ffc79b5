#pragma once

// What a waiting instruction waits for.

#include "checks/hazard/path_rules.h"
#include "checks/wait_counters.h"

namespace lanediff::hazard {

// The fields of s_waitcnt_depctr (RDNA2, section 12.5), which RDNA 4 calls s_wait_alu.
constexpr u32 kVaVdst = 0xf000;
constexpr u32 kVaSdst = 0x0e00;
constexpr u32 kVmVsrc = 0x001c;
constexpr u32 kVaVcc = 0x0002;
constexpr u32 kSaSdst = 0x0001;

// Compilers carry no rule that a wait mends across a call or a return, which refills the pipeline.
inline bool calls_or_returns(const Step& step) {
  const Control control = step.instruction->opcode->control;
  return control == Control::Jump || (control == Control::Branch && step.instruction->result);
}

inline bool drains(const Step& step, u32 field) {
  const Opcode& opcode = *step.instruction->opcode;
  return (opcode.control == Control::DependencyWait && (step.instruction->immediate & field) == 0) ||
         calls_or_returns(step) || opcode.wait_operand == WaitOperand::Idle;
}

// The field that lands a mark's write of an SGPR.
inline u32 field_that_lands(const Mark& write) {
  if (write.sgpr_use == Mark::SgprUse::WrittenBySalu) return kSaSdst;
  return kVccPair.contains(write.reg) ? kVaVcc : kVaSdst;
}

// A register that is added to the count is taken to hold zero.
inline bool empties(const PathStep& step, Counter counter) {
  return step.instruction->opcode->control == Control::Wait &&
         WaitCounters(step.context).counts_of(*step.instruction)[counter] == 0;
}

}  // namespace lanediff::hazard
