#include "scan/exec_changes.h"

#include "checks/hazard/path_rules.h"

namespace lanediff::scan {
namespace {

// By the order of the code, which is that of structured control flow.
bool is_made_from_exec(const DecodedCode& code, Index index, Reg reg, unsigned depth) {
  constexpr Index kMostDistance = 4096;
  if (reg == kExec || reg == kExec + 1) return true;
  if (depth == 0 || is_vector(reg)) return false;
  for (const Index end = index - std::min(index, kMostDistance); index-- > end;) {
    const Instruction& writer = code[index];
    if (!hazard::includes(writer.writes, reg)) continue;
    // Compilers spill masks to lanes.
    if (writer.opcode->has(Trait::ReadsExec) || writer.op_class == OpClass::ReadLane) return true;
    return is_salu(writer.format) && std::ranges::any_of(writer.reads, [&](RegisterRange source) {
             return is_made_from_exec(code, index, source.first, depth - 1);
           });
  }
  return false;
}

}  // namespace

ExecChange exec_change_of(const DecodedCode& code, const Instruction& writer) {
  if (is_valu(writer.format)) return writer.opcode->writes_flag ? ExecChange::Narrows : ExecChange::Moves;
  if (!is_salu(writer.format) || writer.execute == nullptr || writer.op_class != OpClass::Plain)
    return ExecChange::Moves;
  const Operand& source = writer.sources[0];
  if (writer.opcode->name.starts_with("s_mov_b") && source.kind == Operand::Kind::Scalar)
    return is_made_from_exec(code, code.index_of(writer), source.reg, 3) ? ExecChange::Widens
                                                                         : ExecChange::Moves;

  // Four lanes show its truth table.
  constexpr u32 kOn = 0xcccc'cccc;
  thread_local Registers registers(kMaxLanes);
  registers.scalars.fill(0xaaaa'aaaa);
  registers.scalars[kExec] = registers.scalars[kExec + 1] = kOn;
  registers.scalars[kScc] = registers.scalars[kScc + 1] = 0;
  writer.execute(registers, writer);
  const u32 low = registers.scalars[kExec];
  const u32 high = registers.scalars[kExec + 1];
  if ((low & high & kOn) == kOn) return ExecChange::Widens;
  const bool is_from_exec = writer.opcode->has(Trait::ReadsExec) || hazard::includes(writer.reads, kExec);
  return is_from_exec && ((low | high) & ~kOn) == 0 ? ExecChange::Narrows : ExecChange::Moves;
}

}  // namespace lanediff::scan
