// Registers and memory that RDNA 1 overwrites while another unit has yet to read them. No manual lists these,
// so each is a finding where LLVM and Mesa both guard it, and a note where one does.

#include <utility>

#include "checks/hazard/waits.h"

namespace lanediff::hazard {
namespace {

// One mark for each SGPR and counter, so that a loop of accesses adds none.
void mark_scalars(HazardState& state, const Instruction& reader, RegisterRange range, Counter counter) {
  for (Reg reg = range.first; reg < range.end() && reg < kScc; ++reg) {
    std::erase_if(state, [&](const Mark& mark) { return mark.reg == reg && mark.counter == counter; });
    state.push_back({.instruction = &reader, .counter = counter, .reg = reg});
  }
}

void mark_vector_access(HazardState& state, const Instruction& access, Counter counter) {
  for (const RegisterRange range : access.reads) mark_scalars(state, access, range, counter);
  mark_scalars(state, access, {kExec, access.mask_dwords}, counter);
}

// An access that has returned has read its SGPRs. LLVM also trusts `s_waitcnt 0`, which leaves stores in
// flight, and overlooks a write of EXEC that no operand names.
Outcome scalar_write_after_vector_access(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (step.is(kValu) || drains(step, kVmVsrc)) state.clear();
  if (step.is(kVmem)) mark_vector_access(state, instruction, instruction.result ? kVmCount : kVsCount);
  if (step.is(kLds) || instruction.format == Format::Flat) mark_vector_access(state, instruction, kLgkmCount);
  std::erase_if(state, [&](const Mark& mark) { return empties(step, mark.counter); });
  const bool waits_for_loads = empties(step, kVmCount) && instruction.immediate == 0;
  Outcome violation;
  for (Mark& mark : state) {
    mark.is_disputed |= waits_for_loads;
    if (!includes(instruction.writes, mark.reg)) continue;
    const bool is_named = instruction.result.registers().contains(mark.reg);
    keep_worse(violation, {mark.instruction, mark.reg, weight_of(mark.is_disputed || !is_named)});
  }
  if (violation && violation->weight == Alarm::Weight::Finding) state.clear();
  return violation;
}

// It may have NULL as its destination.
bool computes_scalar(const Step& step) {
  const Instruction& instruction = *step.instruction;
  return step.is(kSalu) && instruction.format != Format::Sopp &&
         (instruction.opcode->result.dwords != 0 || !instruction.writes.empty() || step.is(kSetReg));
}

Outcome vector_write_after_scalar_access(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (computes_scalar(step) || calls_or_returns(step) || empties(step, kLgkmCount)) state.clear();
  if (instruction.format == Format::Smem) {
    for (const RegisterRange range : instruction.reads) mark_scalars(state, instruction, range, kLgkmCount);
  }
  if (!step.is(kValu)) return {};
  for (const Mark mark : state) {
    if (!includes(instruction.writes, mark.reg)) continue;
    state.clear();
    return Violation{mark.instruction, mark.reg};
  }
  return {};
}

// Only LLVM counts a branch on EXEC or a memory instruction as a reader, and only Mesa lets a read of one
// lane end the hazard.
Outcome compare_after_exec_read(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (drains(step, kSaSdst)) state.clear();
  if (!step.is(kValu)) {
    const bool reads_exec = instruction.opcode->has(Trait::ReadsExec) || includes(instruction.reads, kExec) ||
                            includes(instruction.reads, kExec + 1);
    const bool is_disputed = instruction.format == Format::Sopp || step.is(kVmem | kLds);
    if ((reads_exec || step.is(kVmem | kLds)) && (state.empty() || state[0].is_disputed || !is_disputed))
      state = {{.instruction = &instruction, .is_disputed = is_disputed}};
    return {};
  }
  if (state.empty()) return {};
  const Mark reader = state[0];
  if (step.is(kReadLane | kReadFirstLane)) state[0].is_disputed = true;
  if (instruction.opcode->writes_flag || instruction.writes_exec()) state.clear();
  if (!instruction.writes_exec()) return {};
  return Violation{reader.instruction, kExec, weight_of(reader.is_disputed)};
}

// The mark is the last access. A branch counts whether or not it is taken.
Outcome other_memory_after_branch(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (calls_or_returns(step) || empties(step, kVsCount)) state.clear();
  if (instruction.opcode->control == Control::Branch && !state.empty()) state[0].has_branched = true;
  if (!step.is(kLds | kVmem) || instruction.format == Format::Flat) return {};
  const HazardState before = std::exchange(state, {{&instruction}});
  if (before.empty() || !before[0].has_branched || is_vmem(before[0].instruction->format) == step.is(kVmem))
    return {};
  return Violation{before[0].instruction};
}

// clang-format off
constexpr PathRow kRows[]{
    {named("vmem-sgpr-overwrite", "VMEMtoScalarWriteHazard",
           "a scalar instruction overwrites an SGPR or EXEC that a vector memory or LDS instruction has yet to read"),
     {{Feature::VMEMtoScalarWriteHazard}}, {}, "put `s_waitcnt_depctr depctr_vm_vsrc(0)` before the write",
     scalar_write_after_vector_access, Guard::Recognizer, false, unite},
    {named("smem-sgpr-overwrite", "SMEMtoVectorWriteHazard",
           "the VALU overwrites an SGPR that a scalar memory instruction has yet to read"),
     {{Feature::SMEMtoVectorWriteHazard}}, {}, "put `s_mov_b32 null, 0` before the write",
     vector_write_after_scalar_access, Guard::Recognizer, false, unite},
    {named("cmpx-exec-overwrite", "VcmpxExecWARHazard",
           "the VALU overwrites EXEC, which another unit has yet to read"),
     {{Feature::VcmpxExecWARHazard}}, {}, "put `s_waitcnt_depctr depctr_sa_sdst(0)` before the write",
     compare_after_exec_read, Guard::Recognizer, false, nullptr, true},
    {named("lds-branch-vmem", "LdsBranchVmemWARHazard",
           "an LDS and a vector memory instruction have a branch between them, and no wait"),
     {{Feature::LdsBranchVmemWARHazard}}, {}, "put `s_waitcnt_vscnt null, 0` before the second",
     other_memory_after_branch, Guard::Recognizer, false, nullptr, true},
};
// clang-format on

}  // namespace

std::span<const PathRow> overwrite_rows() { return kRows; }

}  // namespace lanediff::hazard
