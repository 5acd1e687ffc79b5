// Registers at the end of a wave's allocation, and others that hardware does not set as the code expects.

#include <utility>

#include "checks/hazard/path_rules.h"

namespace lanediff::hazard {
namespace {

using Weight = Alarm::Weight;

// LLVM 22 works around it on CDNA 2 alone, and later releases on CDNA 3 and 4 too.
Outcome shift_by_last_vgpr(HazardState&, const PathStep& step) {
  const Operand& amount = step.instruction->sources[0];
  const bool is_last = amount.kind == Operand::Kind::Vector && amount.reg + 1U == kVgpr0 + step.context.vgprs;
  if (!step.is(kShift64) || !is_last || step.context.agprs != 0) return {};
  return Violation{.reg = amount.reg,
                   .weight = weight_of(step.context.subtarget().has(Feature::GFX940Insts))};
}

// Empty where the pair that starts this far before the end of the wave's SGPRs has no name as SGPRs.
std::optional<Reg> sgprs_before_end(const KernelContext& context, unsigned distance) {
  const unsigned end = *context.subtarget().allocated_sgprs(context.kernel.descriptor.sgpr_granules);
  return end - distance < context.sgprs ? std::optional<Reg>(end - distance) : std::nullopt;
}

// A pair of registers has two names. A mark is the latest write to one of the pair, under the name that it
// used. There is none until `rare` is written, so most code keeps no state.
Outcome follow_names(HazardState& state, const Instruction& instruction, Reg rare, Reg common,
                     std::span<const RegisterRange> reads) {
  Outcome violation;
  if (state.empty() && std::ranges::none_of(instruction.writes,
                                            [&](RegisterRange range) { return range.overlaps({rare, 2}); }))
    return violation;
  for (unsigned half = 0; half < 2; ++half) {
    const auto first = static_cast<Reg>(rare + half);
    const auto second = static_cast<Reg>(common + half);
    const auto mark =
        std::ranges::find_if(state, [&](const Mark& one) { return one.reg == first || one.reg == second; });
    if (mark == state.end()) {
      if (includes(instruction.writes, first)) state.push_back({.instruction = &instruction, .reg = first});
      continue;
    }
    const Reg lost = mark->reg == first ? second : first;
    if (includes(reads, lost)) violation = {mark->instruction, std::min(first, second)};
    if (includes(instruction.writes, lost)) *mark = {.instruction = &instruction, .reg = lost};
  }
  return violation;
}

// The wave's last six SGPRs hold FLAT_SCRATCH, XNACK_MASK and VCC.
Outcome sgpr_under_vcc(HazardState& state, const PathStep& step) {
  const std::optional<Reg> sgprs = sgprs_before_end(step.context, 2);
  return sgprs ? follow_names(state, *step.instruction, *sgprs, kVcc, step.instruction->reads) : std::nullopt;
}

// Code that has set FLAT_SCRATCH is taken to need it in each flat instruction.
Outcome sgpr_under_flat_scratch(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  const std::optional<Reg> sgprs = sgprs_before_end(step.context, 6);
  if (!sgprs) return {};
  if (instruction.format != Format::Flat && instruction.format != Format::Scratch)
    return follow_names(state, instruction, kFlatScratch, *sgprs, instruction.reads);
  std::vector<RegisterRange> reads = instruction.reads;
  reads.push_back({kFlatScratch, 2});
  return follow_names(state, instruction, kFlatScratch, *sgprs, reads);
}

// Hardware writes XNACK_MASK whenever it replays an access.
Outcome sgpr_under_xnack_mask(HazardState&, const PathStep& step) {
  const std::optional<Reg> sgprs = sgprs_before_end(step.context, 4);
  if (!sgprs || step.context.program.code().target().xnack != true) return {};
  for (const Reg reg : {*sgprs, static_cast<Reg>(*sgprs + 1)}) {
    if (includes(step.instruction->writes, reg)) return Violation{.reg = reg};
  }
  return {};
}

Outcome branch_on_stale_vccz(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (instruction.opcode->control == Control::Branch && instruction.opcode->condition.contains(kVcc) &&
      !state.empty())
    return Violation{std::exchange(state, {})[0].instruction, kVcc};
  const bool writes_low = includes(instruction.writes, kVcc);
  const bool writes_high = includes(instruction.writes, kVcc + 1);
  if (writes_low || writes_high) state.assign(writes_low != writes_high, {&instruction});
  return {};
}

// A note, since Mesa's shaders do without the padding.
Outcome too_few_preset_sgprs(HazardState&, const PathStep& step) {
  constexpr unsigned kLeast = 16;
  const KernelContext& context = step.context;
  if (context.wave_size != 32 || step.instruction->address != context.program.base() + context.kernel.entry)
    return {};
  const KernelDescriptor& descriptor = context.kernel.descriptor;
  const auto preset = descriptor.user_sgprs.count + std::ranges::count(descriptor.workgroup_id, true) +
                      descriptor.workgroup_info;
  return preset < kLeast ? Outcome(Violation{.weight = Weight::Note}) : std::nullopt;
}

// clang-format off
constexpr PathRow kRows[]{
    {named("shift-amount-last-vgpr", "Shift64HighRegBug",
           "a 64-bit shift takes its amount from the last VGPR that the wave has"),
     {{Feature::Shift64HighRegBug}}, {}, "keep the amount in another VGPR", shift_by_last_vgpr,
     Guard::Recognizer},
    {named("sgpr-under-vcc", "getNumExtraSGPRs",
           "VCC and the SGPR that holds it are both in use, and one overwrites the other"),
     kGfx9, {.vega = "3.6.2", .cdna = "3.6.2"}, "count VCC in the descriptor's SGPRs", sgpr_under_vcc,
     Guard::OtherPass, false, nullptr, true},
    {named("sgpr-under-flat-scratch", "getNumExtraSGPRs",
           "FLAT_SCRATCH and the SGPR that holds it are both in use, and one overwrites the other"),
     {.without = {Feature::GFX10Insts, Feature::ArchitectedFlatScratch}}, {},
     "count FLAT_SCRATCH in the descriptor's SGPRs", sgpr_under_flat_scratch, Guard::OtherPass, false, nullptr, true},
    {named("sgpr-under-xnack-mask", "getNumExtraSGPRs",
           "code that runs with XNACK on writes the SGPR that holds XNACK_MASK"),
     {{Feature::SupportsXNACK}, {Feature::GFX10Insts}}, {}, "count XNACK_MASK in the descriptor's SGPRs",
     sgpr_under_xnack_mask},
    {named("vccz-partial-write", "partialVCCWritesUpdateVCCZ",
           "a branch tests VCCZ, which a write of half of VCC did not update"),
     {.without = {Feature::PartialVCCWritesUpdateVCCZ}}, {}, "put `s_mov_b64 vcc, vcc` before the branch",
     branch_on_stale_vccz, Guard::OtherPass, false, nullptr, true},
    {named("user-sgpr-count", "UserSGPRInit16Bug",
           "a kernel with waves of 32 asks for fewer than 16 user and system SGPRs"),
     {{Feature::UserSGPRInit16Bug}}, {}, "raise .amdhsa_user_sgpr_count", too_few_preset_sgprs},
};
// clang-format on

}  // namespace

std::span<const PathRow> register_rows() { return kRows; }

}  // namespace lanediff::hazard
