// Once RDNA 4's VALU has read a pair of SGPRs, a later value of either needs a wait before it is read (RDNA4,
// section 5.7). The manual names only s_wait_alu, but LLVM and Mesa know other instructions that wait too. A
// write is landed where both say so, and disputed where one does.
//
// The first mark holds the pairs that the VALU has read. Each other is an SGPR whose write has not landed.

#include "checks/hazard/waits.h"

namespace lanediff::hazard {
namespace {

using SgprUse = Mark::SgprUse;

// M0, EXEC and SCC are not affected.
u64 pairs_in(std::span<const RegisterRange> ranges) {
  u64 pairs = 0;
  for (const RegisterRange range : ranges) {
    for (Reg reg = range.first; reg < range.end() && reg < kM0; ++reg) pairs |= u64{1} << (reg / 2);
  }
  return pairs;
}

// Of the two fields for the VALU's writes, those that the SALU waits for when it uses these pairs.
u32 valu_fields_of(u64 pairs) {
  constexpr u64 kOfVcc = u64{1} << (kVcc / 2);
  return ((pairs & kOfVcc) != 0 ? kVaVcc : 0) | ((pairs & ~kOfVcc) != 0 ? kVaSdst : 0);
}

constexpr u32 kAllFields = kSaSdst | kVaSdst | kVaVcc;

// The fields that an instruction waits for by itself. LLVM's are among Mesa's.
u32 implied_for_llvm(const Step& step) {
  const Format format = step.instruction->format;
  if (format == Format::Smem || format == Format::Mubuf || format == Format::Mtbuf) return kAllFields;
  return step.is(kSalu) ? valu_fields_of(pairs_in(step.instruction->reads)) : 0;
}

u32 implied_for_mesa(const Step& step) {
  const Instruction& instruction = *step.instruction;
  if (step.is(kVmem)) return kAllFields;
  if (step.is(kValu)) {
    const bool writes_scalar =
        instruction.opcode->writes_flag || instruction.result.kind == Operand::Kind::Scalar;
    return writes_scalar ? kSaSdst : 0;
  }
  if (!step.is(kSalu)) return 0;
  const RegisterRange tested = instruction.opcode->condition;
  return valu_fields_of(pairs_in(instruction.reads) | pairs_in(instruction.writes)) |
         (tested.contains(kVcc) || tested.contains(kScc) ? kSaSdst : 0);
}

// For Mesa and LLVM 20, the SALU's write has landed this many SALU instructions later.
constexpr unsigned kSalusBeforeSalu = 10;
constexpr unsigned kSalusBeforeValu = 11;

Outcome read_too_soon(std::span<const Mark> writes, const Step& step) {
  Outcome violation;
  for (const Mark& write : writes) {
    const bool is_by_salu = write.sgpr_use == SgprUse::WrittenBySalu;
    if (!step.is(is_by_salu ? kSalu | kValu : kValu) || !includes(step.instruction->reads, write.reg))
      continue;
    // For Mesa, a branch reads VCCZ and not VCC.
    const bool is_disputed = write.is_disputed || step.instruction->format == Format::Sopp ||
                             (step.is(kSalu) && write.salus_since >= kSalusBeforeSalu);
    keep_worse(violation, {write.instruction, write.reg, weight_of(is_disputed)});
  }
  return violation;
}

void age_writes(HazardState& state, const Step& step) {
  const u32 landed = implied_for_llvm(step);
  const u32 disputed = implied_for_mesa(step);
  const bool counts = step.is(kSalu) && step.instruction->format != Format::Sopp;
  for (auto write = state.begin() + 1; write != state.end();) {
    const u32 field = field_that_lands(*write);
    if ((landed & field) != 0 || drains(step, field) || includes(step.instruction->writes, write->reg)) {
      write = state.erase(write);
      continue;
    }
    write->salus_since += counts && field == kSaSdst;
    write->is_disputed |= (disputed & field) != 0 || write->salus_since == kSalusBeforeValu;
    if (write->is_disputed) write->salus_since = 0;
    ++write;
  }
}

// On request, LLVM makes the VALU forget its pairs with a run of ds_nop: four for each 32 lanes.
void count_lds_nops(Mark& pairs, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  const bool is_nop = step.is(kLds) && instruction.reads.empty() && instruction.writes.empty();
  pairs.wait_states_since = is_nop ? pairs.wait_states_since + 1 : 0;
  if (pairs.wait_states_since == step.context.wave_size / 8) pairs = {};
}

Outcome sgpr_read(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (state.empty()) state.emplace_back();
  const Outcome violation = read_too_soon(std::span(state).subspan(1), step);
  age_writes(state, step);
  count_lds_nops(state[0], step);
  if (step.is(kValu)) state[0].set |= pairs_in(instruction.reads);
  if (!step.is(kSalu | kValu) || calls_or_returns(step)) return violation;
  const SgprUse use = step.is(kSalu) ? SgprUse::WrittenBySalu : SgprUse::WrittenByValu;
  for (const RegisterRange range : instruction.writes) {
    for (Reg reg = range.first; reg < range.end() && reg < kM0; ++reg) {
      if (bit(state[0].set, reg / 2))
        state.push_back({.instruction = &instruction, .sgpr_use = use, .reg = reg});
    }
  }
  return violation;
}

bool join_reads(HazardState& state, std::span<const Mark> other) {
  const u64 added = other[0].set & ~state[0].set;
  state[0].set |= added;
  return unite(state, other.subspan(1)) || added != 0;
}

// clang-format off
constexpr PathRow kRows[]{
    {named("sgpr-read", "AMDGPUWaitSGPRHazards",
           "an SGPR of a pair that the VALU has read is written, and read with no wait"),
     {{Feature::VALUReadSGPRHazard}}, {.rdna4 = "5.7"},
     "after the write, put `s_wait_alu` with depctr_sa_sdst(0) for the SALU, and with "
     "depctr_va_sdst(0) or depctr_va_vcc(0) for the VALU", sgpr_read, Guard::Recognizer, false, join_reads},
};
// clang-format on

}  // namespace

std::span<const PathRow> sgpr_read_rows() { return kRows; }

}  // namespace lanediff::hazard
