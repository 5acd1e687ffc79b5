#pragma once

// With XNACK on, a page fault makes a wave run a clause of memory instructions again. It must not have
// overwritten a source by then.

#include "checks/alarm.h"
#include "emulator/program.h"

namespace lanediff::clauses {

using Members = std::span<const Instruction* const>;

std::vector<const Rule*> all_rules();

bool can_be_replayed(const Program& program);
inline bool is_member(const Instruction& instruction) {
  return instruction.format == Format::Smem || is_vmem(instruction.format);
}
inline bool goes_on(const Instruction& member, const Instruction& next) {
  return is_member(next) && is_vmem(next.format) == is_vmem(member.format);
}

// A suspicion or a note, whose site is no more than an instruction. A clause of one is taken for a scalar
// load that spans two pages.
std::optional<Alarm> judge(Members members, const Subtarget& subtarget);

}  // namespace lanediff::clauses
