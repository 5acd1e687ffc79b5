// What may stand in a clause, around the message that frees a wave's VGPRs, and before a change of mode or a
// store to the whole system.

#include <utility>

#include "checks/hazard/waits.h"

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

bool is_internal(const Instruction& instruction, bool is_gfx12) {
  const Control control = instruction.opcode->control;
  if (control == Control::Sleep) return !is_gfx12;
  return control == Control::Nop || control == Control::DependencyWait ||
         (control == Control::Wait && instruction.reads.empty()) || instruction.op_class == OpClass::DelayAlu;
}

// The first mark is the s_clause, and the second is its first member.
Outcome clause_member(HazardState& state, const PathStep& step) {
  const Instruction& member = *step.instruction;
  const bool is_gfx12 = step.context.subtarget().has(Feature::GFX12Insts);
  Outcome violation;
  if (!state.empty()) {
    bool is_over = false;
    if (state.size() == 1) state.push_back({&member});
    const Instruction& first = *state[1].instruction;
    if (&member == &first || !is_internal(member, is_gfx12)) {
      if (unit_of(member) == Format::Unknown || unit_of(member) != unit_of(first)) {
        // RDNA 1 just ends the clause there (4.1.1).
        violation = {.earlier = state[0].instruction,
                     .weight = weight_of(!step.context.subtarget().has(Feature::GFX10_3Insts))};
        is_over = true;
      } else if (step.is(kVmem) && member.opcode->memory.kind != first.opcode->memory.kind) {
        // Before RDNA 4, some compilers mix loads, stores and atomics.
        violation = {.earlier = state[0].instruction, .weight = weight_of(!is_gfx12)};
      }
    }
    if (++state[0].clause_members == clause_length(*state[0].instruction) || is_over) state.clear();
  }
  if (control_of(step) == Control::Clause) state = {{&member}};
  return violation;
}

// From RDNA 3 on, LLVM and Mesa stop at 32, where the manuals allow more.
Outcome clause_out_of_range(HazardState&, const PathStep& step) {
  if (control_of(step) != Control::Clause) return {};
  const unsigned length = clause_length(*step.instruction);
  if (length < 2 || length > 63) return Violation{};
  const bool is_long = length > 32 && step.context.subtarget().has(Feature::GFX11Insts);
  return is_long ? Outcome(Violation{.weight = Weight::Note}) : std::nullopt;
}

bool frees_vgprs(const Step& step) {
  constexpr u32 kDeallocateVgprs = 3;
  return step.is(kMessage) && bits(step.instruction->immediate, 7, 0) == kDeallocateVgprs;
}

// The manual allows only s_endpgm, but scalar instructions lose nothing.
Outcome after_freeing(HazardState& state, const PathStep& step) {
  if (frees_vgprs(step)) state = {{step.instruction}};
  if (state.empty() || !step.is(kValu | kVmem | kLds)) return {};
  return Violation{std::exchange(state, {})[0].instruction};
}

Outcome freeing_without_nop(HazardState& state, const PathStep& step) {
  const bool follows_nop = !state.empty();
  state.assign(control_of(step) == Control::Nop, Mark{});
  return frees_vgprs(step) && !follows_nop ? Outcome(Violation{.weight = Weight::Note}) : std::nullopt;
}

Outcome freeing_with_scratch_store(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (instruction.format == Format::Scratch && !instruction.result) state = {Mark{}};
  if (state.empty()) return {};
  if (empties(step, kVsCount)) state.clear();
  return frees_vgprs(step) ? Outcome(Violation{.weight = Weight::Note}) : std::nullopt;
}

Outcome denormal_mode_after_atomic(HazardState& state, const PathStep& step) {
  if (step.is(kFloatAtomic)) {
    state = {{step.instruction}};
  } else if (!state.empty()) {
    if (step.is(kDenormMode)) return Violation{std::exchange(state, {})[0].instruction};
    state[0].wait_states_since += step.wait_states;
    if (state[0].wait_states_since >= 3 || step.is(kValu) || control_of(step) == Control::Wait) state.clear();
  }
  return {};
}

// A note, since LLVM lets an atomic store go at once, and that is the same instruction. The mark holds the
// counters that may be above zero.
Outcome system_store_in_flight(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  const MemoryOperation::Kind kind = instruction.opcode->memory.kind;
  u64 busy = state.empty() ? 0 : state[0].set;
  const bool overtakes = busy != 0 && step.is(kVmem) && kind == MemoryOperation::Kind::Store &&
                         instruction.addressing.has_near_bit && instruction.addressing.has_far_bit;
  for (const unsigned counter : LanesOf(busy)) {
    if (empties(step, static_cast<Counter>(counter))) busy &= ~(u64{1} << counter);
  }
  if (kind != MemoryOperation::Kind::None && !step.is(kLds))
    busy |= u64{1} << (!step.is(kVmem) ? kKmCount : instruction.result ? kVmCount : kVsCount);
  state.assign(busy != 0, {.set = busy});
  return overtakes ? Outcome(Violation{.weight = Weight::Note}) : std::nullopt;
}

// clang-format off
constexpr PathRow kRows[]{
    {named("clause-member", "SIInsertHardClauses",
           "a clause holds an instruction of another type than its own"),
     kGfx10Plus, {.rdna2 = "12.5", .rdna3 = "5.2", .rdna4 = "5.3"}, "end the clause before this instruction",
     clause_member},
    {named("clause-length", "maxHardClauseLength",
           "a clause has fewer than 2 instructions, or too many"),
     kGfx10Plus, {.rdna2 = "12.5", .rdna3 = "5.2", .rdna4 = "5.2"},
     "give s_clause a count from 1 to 62, or from RDNA 3 on to 31", clause_out_of_range},
    {named("dealloc-use", "DEALLOC_VGPRS",
           "a vector instruction follows the message that frees the wave's VGPRs"),
     kGfx11Plus, {.rdna3 = "5.3", .rdna4 = "5.4"}, "send the message just before s_endpgm", after_freeing},
    {named("dealloc-nop", "requiresNopBeforeDeallocVGPRs",
           "no s_nop precedes the message that frees the wave's VGPRs"),
     kGfx11Plus, {}, "put `s_nop 0` before the message", freeing_without_nop},
    {named("dealloc-scratch", "SCRATCH_WRITE_ACCESS",
           "the wave frees its VGPRs with a store to scratch in flight"),
     kGfx11Plus, {}, "leave the message out", freeing_with_scratch_store},
    {named("atomic-denorm-mode", "FPAtomicToDenormModeHazard",
           "s_denorm_mode comes within 3 wait states of a float atomic"),
     {{Feature::FPAtomicToDenormModeHazard}}, {}, "put `s_nop 2` between the two", denormal_mode_after_atomic,
     Guard::Recognizer},
    {named("system-store-wait", "WaitsBeforeSystemScopeStores",
           "a store of system scope may overtake an access that is still in flight"),
     {{Feature::WaitsBeforeSystemScopeStores}}, {},
     "unless it is a relaxed atomic, wait for loadcnt, storecnt and kmcnt before it", system_store_in_flight},
};
// clang-format on

}  // namespace

std::span<const PathRow> sequence_rows() { return kRows; }

}  // namespace lanediff::hazard
