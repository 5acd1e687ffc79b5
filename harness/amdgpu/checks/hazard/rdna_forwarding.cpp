// Results that RDNA's VALU is too soon to use. docs/hazards.md says which source each rule follows.

#include <utility>

#include "checks/hazard/waits.h"

namespace lanediff::hazard {
namespace {

bool lands_vector_results(const Step& step) { return step.is(kVmem | kLds) || drains(step, kVaVdst); }

// A bit for each half of the register.
unsigned halves_read(const Instruction& reader, unsigned source) {
  const Opcode& opcode = *reader.opcode;
  const SourceModifiers& modifiers = reader.source_modifiers[0][source];
  const auto half = [](const SourceModifiers& of) { return of.part == Part::Word1 ? 2U : 1U; };
  if (opcode.has(Trait::Packed) || opcode.has(Trait::PairedSources) || opcode.has(Trait::WaveMatrix))
    return 3;
  return opcode.sources[source].is_16_bit() || modifiers.widens ? half(modifiers) : 3;
}

unsigned halves_written(const Instruction& writer) {
  return !writer.keeps_part_of_result() ? 3 : writer.result_modifiers.part == Part::Word1 ? 2 : 1;
}

// Which of its three sources take something from the writer, a bit for each.
unsigned sources_fed_by(const Instruction& reader, const Instruction& writer) {
  if (reader.pair)
    return sources_fed_by((*reader.pair)[0], writer) | sources_fed_by((*reader.pair)[1], writer);
  unsigned fed = 0;
  for (unsigned i = 0; i < reader.opcode->source_count(); ++i) {
    if (reader.sources[i].registers().overlaps(writer.result.registers()) &&
        (halves_read(reader, i) & halves_written(writer)) != 0)
      fed |= 1U << i;
  }
  return fed;
}

// A v_nop is enough for the manual and Mesa, and not for LLVM.
Outcome permlane_after_compare(HazardState& state, const PathStep& step) {
  if (!step.is(kValu)) return {};
  const HazardState before = std::exchange(state, {});
  if (step.instruction->writes_exec()) state = {{step.instruction}};
  if (before.empty()) return {};
  if (step.is(kVectorNop)) state = {{.instruction = before[0].instruction, .is_disputed = true}};
  if (!step.is(kPermlane)) return {};
  return Violation{before[0].instruction, kExec, weight_of(before[0].is_disputed)};
}

Outcome product_as_factor(HazardState& state, const PathStep& step) {
  if (!step.is(kValu)) return {};
  const HazardState before = std::exchange(state, {});
  if (!step.instruction->opcode->has(Trait::WaveMatrix)) return {};
  state = {{step.instruction}};
  if (before.empty()) return {};
  const Operand& product = before[0].instruction->result;
  for (unsigned i = 0; i < step.instruction->sources.size(); ++i) {
    // Past A and B, a single register is the index of a sparse A.
    const Operand& source = step.instruction->sources[i];
    if ((i < 2 || source.dwords == 1) && source.registers().overlaps(product.registers()))
      return Violation{before[0].instruction, product.reg};
  }
  return {};
}

Outcome transcendental_use(HazardState& state, const PathStep& step) {
  if (lands_vector_results(step)) state.clear();
  if (!step.is(kValu)) return {};
  Outcome violation;
  for (Mark& mark : state) {
    if (sources_fed_by(*step.instruction, *mark.instruction) != 0)
      violation = {mark.instruction, mark.instruction->result.reg};
    ++mark.valus_since;
    mark.trans_since += step.is(kTrans);
  }
  // The wait that mends one use covers the rest.
  std::erase_if(
      state, [&](const Mark& mark) { return violation || mark.valus_since == 6 || mark.trans_since == 2; });
  if (step.is(kTrans)) state.push_back({step.instruction});
  return violation;
}

constexpr int kMostAfterNewer = 4;
constexpr int kMostBetweenWriters = 2;

// The latest writer of any source, then the SALU's write of EXEC before that, then the writer of another
// source.
Outcome find_writers_around_exec(const HazardState& state, const Instruction& reader) {
  const Mark* newer = nullptr;
  bool has_passed_exec = false;
  unsigned explained = 0;
  for (auto mark = state.rbegin(); mark != state.rend(); ++mark) {
    const Instruction& earlier = *mark->instruction;
    if (is_salu(earlier.format)) {
      has_passed_exec = newer != nullptr;
    } else if (const unsigned fed = sources_fed_by(reader, earlier) & ~explained) {
      if (has_passed_exec) {
        if (newer->valus_since > kMostAfterNewer ||
            mark->valus_since - newer->valus_since - 1 > kMostBetweenWriters)
          break;
        return Violation{&earlier, earlier.result.reg};
      }
      if (newer == nullptr) newer = &*mark;
      explained |= fed;
    }
  }
  return {};
}

Outcome partial_forwarding(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (lands_vector_results(step)) state.clear();
  if (step.is(kSalu) && instruction.writes_exec() && !state.empty() &&
      !is_salu(state.back().instruction->format))
    state.push_back({&instruction});
  if (!step.is(kValu)) return {};
  const Outcome violation = find_writers_around_exec(state, instruction);
  for (Mark& mark : state) ++mark.valus_since;
  std::erase_if(state, [&](const Mark& mark) {
    return violation || mark.valus_since > kMostAfterNewer + 1 + kMostBetweenWriters;
  });
  if (instruction.result.kind == Operand::Kind::Vector) state.push_back({&instruction});
  return violation;
}

using SgprUse = Mark::SgprUse;

bool is_sgpr(RegisterRange range) {
  return range.count != 0 && !is_vector(range.first) && !kExecPair.contains(range.first);
}

// It keeps a mark for each register of a lane mask.
Outcome mask_write(HazardState& state, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  const bool is_alu = step.is(kSalu | kValu);
  const bool valu_reads_sgpr = step.is(kValu) && std::ranges::any_of(instruction.reads, is_sgpr);
  Outcome violation;
  for (Mark mark : std::exchange(state, {})) {
    const bool is_written = includes(instruction.writes, mark.reg);
    if (mark.sgpr_use == SgprUse::Read) {
      if (valu_reads_sgpr || calls_or_returns(step) || (is_written && !is_alu)) continue;
      if (drains(step, kSaSdst) || (step.is(kValu) && (is_written || has_literal(instruction))))
        mark.is_disputed = true;
      if (is_written) {
        mark.instruction = &instruction;
        mark.sgpr_use = step.is(kSalu) ? SgprUse::WrittenBySalu : SgprUse::WrittenByValu;
      }
      state.push_back(mark);
    } else if (is_alu && includes(instruction.reads, mark.reg)) {
      keep_worse(violation, {mark.instruction, mark.reg, weight_of(mark.is_disputed)});
    } else if (!is_written && !drains(step, field_that_lands(mark))) {
      state.push_back(mark);
    }
  }
  const RegisterRange mask = instruction.flag_source.registers();
  if (step.is(kValu) && is_sgpr(mask)) {
    for (Reg reg = mask.first; reg < mask.end(); ++reg) state.push_back({.reg = reg});
  }
  return violation;
}

constexpr std::string_view kWaitForVectors =
    "put `s_waitcnt_depctr depctr_va_vdst(0)` before the second instruction";

// clang-format off
constexpr PathRow kRows[]{
    {named("cmpx-permlane", "VcmpxPermlaneHazard",
           "v_permlane is the next VALU instruction after v_cmpx"),
     {{Feature::VcmpxPermlaneHazard}}, {.rdna2 = "6.10", .rdna3 = "7.2.8", .rdna4 = "7.2.8"},
     "put a VALU instruction other than v_nop between the two", permlane_after_compare, Guard::Recognizer},
    {named("wmma-factor", "fixWMMAHazards",
           "a WMMA takes the result of the one just before it as A, B or index"),
     kGfx11Plus, {.rdna3 = "7.9", .rdna4 = "7.12.1"}, "put `v_nop` between the two", product_as_factor,
     Guard::Recognizer},
    {named("transcendental-use", "VALUTransUseHazard",
           "the VALU reads a transcendental result with no wait for it"),
     {{Feature::VALUTransUseHazard}}, {}, kWaitForVectors, transcendental_use, Guard::Recognizer},
    {named("partial-forwarding", "VALUPartialForwardingHazard",
           "the VALU reads two fresh results, one from each side of a change of EXEC"),
     {{Feature::VALUPartialForwardingHazard}}, {}, kWaitForVectors, partial_forwarding,
     Guard::Recognizer, true},
    {named("mask-write", "VALUMaskWriteHazard",
           "an SGPR that was just a lane mask is written, and read with no wait"),
     {{Feature::VALUMaskWriteHazard}}, {},
     "after the write, put `s_waitcnt_depctr` with depctr_sa_sdst(0) for the SALU, and with "
     "depctr_va_sdst(0) or depctr_va_vcc(0) for the VALU", mask_write, Guard::Recognizer, true, unite},
};
// clang-format on

}  // namespace

std::span<const PathRow> forwarding_rows() { return kRows; }

}  // namespace lanediff::hazard
