// Results that RDNA 3's VALU is too soon to use. docs/hazards.md says which source each rule follows.

#include <utility>

#include "checks/hazard/rdna_rules.h"

namespace lanediff::hazard {
namespace {

using Weight = Alarm::Weight;

// The fields of s_waitcnt_depctr (RDNA2, section 12.5).
constexpr u32 kVaVdst = 0xf000;
constexpr u32 kVaSdst = 0x0e00;
constexpr u32 kVaVcc = 0x0002;
constexpr u32 kSaSdst = 0x0001;

// Compilers carry none of these rules across a call or a return, which refills the pipeline.
bool drains(const Step& step, u32 field) {
  const Opcode& opcode = *step.instruction->opcode;
  return (opcode.control == Control::DependencyWait && (step.instruction->immediate & field) == 0) ||
         opcode.control == Control::Jump || opcode.name == "s_wait_idle";
}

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

// `state` is set once a v_nop has passed, which is enough for the manual and not for LLVM or Mesa.
Outcome permlane_after_compare(Trail& trail, const Step& step) {
  if (!step.is(kValu)) return {};
  const Trail before = std::exchange(trail, {});
  if (step.instruction->writes_exec()) trail = {{step.instruction}};
  if (before.empty()) return {};
  if (step.instruction->opcode->name == "v_nop") trail = {{.instruction = before[0].instruction, .state = 1}};
  if (!step.is(kPermlane)) return {};
  return Breach{before[0].instruction, kExec, before[0].state == 0 ? Weight::Finding : Weight::Note};
}

Outcome product_as_factor(Trail& trail, const Step& step) {
  if (!step.is(kValu)) return {};
  const Trail before = std::exchange(trail, {});
  if (!step.instruction->opcode->has(Trait::WaveMatrix)) return {};
  trail = {{step.instruction}};
  if (before.empty() || (sources_fed_by(*step.instruction, *before[0].instruction) & kFactors) == 0)
    return {};
  return Breach{before[0].instruction, before[0].instruction->result.reg};
}

// `age` counts the VALU instructions since, and `state` the transcendentals among them.
Outcome transcendental_use(Trail& trail, const Step& step) {
  if (lands_vector_results(step)) trail.clear();
  if (!step.is(kValu)) return {};
  Outcome breach;
  for (Mark& mark : trail) {
    if (sources_fed_by(*step.instruction, *mark.instruction) != 0)
      breach = {mark.instruction, mark.instruction->result.reg};
    ++mark.age;
    mark.state += step.is(kTranscendental);
  }
  // The wait that mends one use covers the rest.
  std::erase_if(trail, [&](const Mark& mark) { return breach || mark.age == 6 || mark.state == 2; });
  if (step.is(kTranscendental)) trail.push_back({step.instruction});
  return breach;
}

constexpr unsigned kMostAfterNewer = 4;
constexpr unsigned kMostBetweenWriters = 2;

// The latest writer of any source, then the SALU's write of EXEC before that, then the writer of another
// source.
Outcome find_writers_around_exec(const Trail& trail, const Instruction& reader) {
  const Mark* newer = nullptr;
  bool has_passed_exec = false;
  unsigned explained = 0;
  for (auto mark = trail.rbegin(); mark != trail.rend(); ++mark) {
    const Instruction& earlier = *mark->instruction;
    if (is_salu(earlier.format)) {
      has_passed_exec = newer != nullptr;
    } else if (const unsigned fed = sources_fed_by(reader, earlier) & ~explained) {
      if (has_passed_exec) {
        if (newer->age > kMostAfterNewer || mark->age - newer->age - 1 > kMostBetweenWriters) break;
        return Breach{&earlier, earlier.result.reg};
      }
      if (newer == nullptr) newer = &*mark;
      explained |= fed;
    }
  }
  return {};
}

// `age` counts the VALU instructions since.
Outcome partial_forwarding(Trail& trail, const Step& step) {
  const Instruction& instruction = *step.instruction;
  if (lands_vector_results(step)) trail.clear();
  if (step.is(kSalu) && instruction.writes_exec() && !trail.empty() &&
      !is_salu(trail.back().instruction->format))
    trail.push_back({&instruction});
  if (!step.is(kValu)) return {};
  const Outcome breach = find_writers_around_exec(trail, instruction);
  for (Mark& mark : trail) ++mark.age;
  std::erase_if(trail, [&](const Mark& mark) {
    return breach || mark.age > kMostAfterNewer + 1 + kMostBetweenWriters;
  });
  if (instruction.result.kind == Operand::Kind::Vector) trail.push_back({&instruction});
  return breach;
}

// A mark for each register of a lane mask. `age` is set once some source would call it safe.
enum MaskState : u8 { kReadAsMask, kWrittenBySalu, kWrittenByValu };

bool includes(std::span<const RegisterRange> ranges, Reg reg) {
  return std::ranges::any_of(ranges, [&](RegisterRange range) { return range.contains(reg); });
}

bool is_sgpr(RegisterRange range) {
  return range.count != 0 && !is_vector(range.first) && !kExecPair.contains(range.first);
}

u32 field_that_lands(const Mark& write) {
  return write.state == kWrittenBySalu ? kSaSdst : kVccPair.contains(write.reg) ? kVaVcc : kVaSdst;
}

Outcome mask_write(Trail& trail, const Step& step) {
  const Instruction& instruction = *step.instruction;
  const bool is_alu = step.is(kSalu | kValu);
  const bool valu_reads_sgpr = step.is(kValu) && std::ranges::any_of(instruction.reads, is_sgpr);
  Outcome breach;
  for (Mark mark : std::exchange(trail, {})) {
    const bool is_written = includes(instruction.writes, mark.reg);
    if (mark.state == kReadAsMask) {
      if (valu_reads_sgpr || instruction.opcode->control == Control::Jump || (is_written && !is_alu))
        continue;
      if (drains(step, kSaSdst) || (step.is(kValu) && (is_written || has_literal(instruction)))) mark.age = 1;
      if (is_written)
        mark = {&instruction, mark.age, step.is(kSalu) ? kWrittenBySalu : kWrittenByValu, mark.reg};
      trail.push_back(mark);
    } else if (is_alu && includes(instruction.reads, mark.reg)) {
      const Weight weight = mark.age == 0 ? Weight::Finding : Weight::Note;
      if (!breach || weight < breach->weight) breach = {mark.instruction, mark.reg, weight};
    } else if (!is_written && !drains(step, field_that_lands(mark))) {
      trail.push_back(mark);
    }
  }
  const RegisterRange mask = instruction.flag_source.registers();
  if (step.is(kValu) && is_sgpr(mask)) {
    for (Reg reg = mask.first; reg < mask.end(); ++reg) trail.push_back({.reg = reg});
  }
  return breach;
}

constexpr std::string_view kWaitForVectors =
    "put `s_waitcnt_depctr depctr_va_vdst(0)` before the second instruction";

// clang-format off
constexpr RdnaRow kRows[]{
    {named("cmpx-permlane", "v_permlane is the next VALU instruction after v_cmpx"),
     kRdna3, {.rdna3 = "7.2.8"}, "put a VALU instruction other than v_nop between the two", permlane_after_compare},
    {named("wmma-factor", "a WMMA takes the result of the one just before it as A or B"),
     kRdna3, {.rdna3 = "7.9"}, "put `v_nop` between the two", product_as_factor},
    {named("transcendental-use", "the VALU reads a transcendental result with no wait for it"),
     kRdna3, {}, kWaitForVectors, transcendental_use},
    {named("partial-forwarding", "the VALU reads two fresh results, one from each side of a change of EXEC"),
     kRdna3, {}, kWaitForVectors, partial_forwarding, true},
    {named("mask-write", "an SGPR that was just a lane mask is written, and read with no wait"),
     kRdna3, {}, "after the write, put `s_waitcnt_depctr` with depctr_sa_sdst(0) for the SALU, and with "
     "depctr_va_sdst(0) or depctr_va_vcc(0) for the VALU", mask_write, true},
};
// clang-format on

}  // namespace

std::span<const RdnaRow> forwarding_rows() { return kRows; }

}  // namespace lanediff::hazard
