#include "checks/hazard/operands.h"

namespace lanediff::hazard {

Ranges Operands::of(const Step& step) const {
  Ranges ranges;
  if (!concerns(step)) return ranges;
  const Instruction& instruction = *step.instruction;
  const auto add = [&](Roles role, RegisterRange range) {
    if ((roles & role) != 0 && range.overlaps(within)) ranges.add(range);
  };
  // Half the rules ask for no more, at every instruction.
  if (roles == kResults) {
    for (const RegisterRange written : instruction.writes) add(kResults, written);
    return ranges;
  }
  for (const unsigned i : LanesOf((roles & kZeroTest) != 0 ? kSources : roles & kSources)) {
    const Operand& source = instruction.sources[i];
    add(source.kind == Operand::Kind::IsZero ? kZeroTest : kSource0 << i, source.registers());
  }
  add(kFlagSource, instruction.flag_source.registers());
  if (instruction.addressing.to_lds) add(kHiddenAddress, kM0Alone);
  if (instruction.format == Format::Flat || instruction.format == Format::Scratch)
    add(kHiddenAddress, {kFlatScratch, 2});
  for (const RegisterRange written : instruction.writes) add(kResults, written);
  if (step.is(kValu) && instruction.keeps_part_of_result()) add(kKeptResult, instruction.result.registers());
  add(kNamedRegister, {static_cast<Reg>(kHardwareRegister0 + bits(instruction.immediate, 5, 0)), 1});
  add(kImplied, within);
  return ranges;
}

}  // namespace lanediff::hazard
