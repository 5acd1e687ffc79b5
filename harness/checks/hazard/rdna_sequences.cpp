// What may stand in a clause, around the message that frees a wave's VGPRs, and before a change of mode.

#include <utility>

#include "checks/hazard/rdna_rules.h"
#include "checks/wait_counters.h"

namespace lanediff::hazard {
namespace {

using Weight = Alarm::Weight;

Control control_of(const Step& step) { return step.instruction->opcode->control; }

unsigned clause_length(const Instruction& clause) { return bits(clause.immediate, 5, 0) + 1; }

// The same for all that may share a clause, and Unknown for what none may hold.
Format unit_of(const Instruction& instruction) {
  if (is_valu(instruction.format)) return Format::Vop1;
  if (is_vmem(instruction.format) && instruction.format != Format::Flat) return Format::Global;
  return is_memory(instruction.format) ? instruction.format : Format::Unknown;
}

bool is_internal(const Instruction& instruction) {
  const Control control = instruction.opcode->control;
  return control == Control::Nop || control == Control::Sleep || control == Control::DependencyWait ||
         (control == Control::Wait && instruction.reads.empty()) || instruction.opcode->name == "s_delay_alu";
}

// The first mark is the s_clause, whose `age` counts its members, and the second is its first member.
Outcome clause_member(Trail& trail, const Step& step) {
  const Instruction& member = *step.instruction;
  Outcome breach;
  if (!trail.empty()) {
    if (trail.size() == 1) trail.push_back({&member});
    const Instruction& first = *trail[1].instruction;
    if (&member == &first || !is_internal(member)) {
      if (unit_of(member) == Format::Unknown || unit_of(member) != unit_of(first)) {
        breach = {trail[0].instruction};
      } else if (step.is(kVmem) && member.opcode->memory.kind != first.opcode->memory.kind) {
        // LLVM tells loads from atomics only from RDNA 3 on.
        breach = {.earlier = trail[0].instruction, .weight = Weight::Note};
      }
    }
    if (++trail[0].age == clause_length(*trail[0].instruction) ||
        (breach && breach->weight == Weight::Finding))
      trail.clear();
  }
  if (control_of(step) == Control::Clause) trail = {{&member}};
  return breach;
}

Outcome clause_out_of_range(Trail&, const Step& step) {
  if (control_of(step) != Control::Clause) return {};
  const unsigned length = clause_length(*step.instruction);
  return length < 2 || length > 63 ? Outcome(Breach{}) : std::nullopt;
}

bool frees_vgprs(const Step& step) {
  constexpr u32 kDeallocateVgprs = 3;
  return step.instruction->opcode->name == "s_sendmsg" &&
         bits(step.instruction->immediate, 7, 0) == kDeallocateVgprs;
}

// The manual allows only s_endpgm, but scalar instructions lose nothing.
Outcome after_freeing(Trail& trail, const Step& step) {
  if (frees_vgprs(step)) trail = {{step.instruction}};
  if (trail.empty() || !step.is(kValu | kVmem | kLds)) return {};
  return Breach{std::exchange(trail, {})[0].instruction};
}

Outcome freeing_without_nop(Trail& trail, const Step& step) {
  const bool follows_nop = !trail.empty();
  trail.assign(control_of(step) == Control::Nop, Mark{});
  return frees_vgprs(step) && !follows_nop ? Outcome(Breach{.weight = Weight::Note}) : std::nullopt;
}

Outcome freeing_with_scratch_store(Trail& trail, const Step& step) {
  const Instruction& instruction = *step.instruction;
  if (instruction.format == Format::Scratch && !instruction.result) trail = {Mark{}};
  if (trail.empty()) return {};
  if (control_of(step) == Control::Wait && counter_rules(Family::Gfx11).counts_of(instruction)[kVsCount] == 0)
    trail.clear();
  return frees_vgprs(step) ? Outcome(Breach{.weight = Weight::Note}) : std::nullopt;
}

// `age` counts wait states.
Outcome denormal_mode_after_atomic(Trail& trail, const Step& step) {
  const std::string& name = step.instruction->opcode->name;
  if (step.is(kVmem) && name.find("_atomic_f") != std::string::npos) {
    trail = {{step.instruction}};
  } else if (!trail.empty()) {
    if (name == "s_denorm_mode") return Breach{std::exchange(trail, {})[0].instruction};
    trail[0].age += step.wait_states;
    if (trail[0].age >= 3 || step.is(kValu) || control_of(step) == Control::Wait) trail.clear();
  }
  return {};
}

constexpr Sections kOnClauses{.rdna2 = "12.5", .rdna3 = "5.2"};

// clang-format off
constexpr RdnaRow kRows[]{
    {named("clause-member", "a clause holds an instruction of another type than its own"),
     kRdna, kOnClauses, "end the clause before this instruction", clause_member},
    {named("clause-length", "a clause has fewer than 2 instructions, or more than 63"),
     kRdna, kOnClauses, "give s_clause a count from 1 to 62", clause_out_of_range},
    {named("dealloc-use", "a vector instruction follows the message that frees the wave's VGPRs"),
     kRdna3, {.rdna3 = "5.3"}, "send the message just before s_endpgm", after_freeing},
    {named("dealloc-nop", "no s_nop precedes the message that frees the wave's VGPRs"),
     kRdna3, {}, "put `s_nop 0` before the message", freeing_without_nop},
    {named("dealloc-scratch", "the wave frees its VGPRs with a store to scratch in flight"),
     kRdna3, {}, "leave the message out", freeing_with_scratch_store},
    {named("atomic-denorm-mode", "s_denorm_mode comes within 3 wait states of a float atomic"),
     only(Generation::Rdna2), {}, "put `s_nop 2` between the two", denormal_mode_after_atomic},
};
// clang-format on

}  // namespace

std::span<const RdnaRow> sequence_rows() { return kRows; }

}  // namespace lanediff::hazard
