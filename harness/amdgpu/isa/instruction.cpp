#include "isa/instruction.h"

#include <algorithm>

#include "isa/dpp.h"
#include "isa/vector_execution.h"
#include "support/error.h"

namespace lanediff {
namespace {

void add(std::vector<RegisterRange>& list, RegisterRange range) {
  if (range.count == 0) return;
  const Reg file_end = range.first >= kAgpr0 ? kRegisterEnd : is_vector(range.first) ? kAgpr0 : kScalarCount;
  if (range.end() > file_end) throw Unsupported("an operand runs past the last register");
  list.push_back(range);
}

}  // namespace

void do_nothing(Registers& /*registers*/, const Instruction& /*instruction*/) {}

bool Instruction::writes_exec() const {
  return std::ranges::any_of(writes, [](RegisterRange range) { return range.overlaps({kExec, 2}); });
}

const Instruction& Instruction::writer_of(Reg reg) const {
  return pair ? (*pair)[(*pair)[1].result.registers().contains(reg)] : *this;
}

bool Instruction::keeps_part_of_result() const {
  if (opcode->memory.kind == MemoryOperation::Kind::Load) {
    return opcode->memory.half != MemoryOperation::Half::Whole && !addressing.zeroes_other_half;
  }
  return result_modifiers.part != Part::Whole && result_modifiers.rest == ResultModifiers::Rest::Keep;
}

u64 Instruction::lanes_used(const Registers& registers) const {
  const u64 exec = registers.exec();
  switch (opcode->lanes) {
    case LaneUse::Active: return dpp ? dpp->lanes_read(exec) : exec;
    case LaneUse::Permuted: return permutation_of(registers, *this).lanes_read(exec);
    case LaneUse::FirstActive: return exec == 0 ? 1 : exec & -exec;
    case LaneUse::Selected: return lane_bit(sources[1].uniform(registers) % registers.wave_size);
    case LaneUse::All: break;
  }
  return registers.all_lanes;
}

u64 Instruction::lanes_written(const Registers& registers) const {
  if (dpp) return dpp->lanes_written(registers.exec());
  if (opcode->lanes == LaneUse::Permuted)
    return permutation_of(registers, *this).lanes_written(registers.exec());
  return lanes_used(registers);
}

void Instruction::complete() {
  // An SGPR has no halves.
  if (opcode->has(Trait::ScalarFloat)) result_modifiers.part = Part::Whole;
  reads.clear();
  for (const Operand& source : sources) add(reads, source.registers());
  add(reads, flag_source.registers());
  add(reads, {opcode->condition.first, std::min<u16>(opcode->condition.count, mask_dwords)});
  if (keeps_part_of_result()) add(reads, result.registers());
  if (opcode->has(Trait::ReadsM0) || addressing.to_lds) add(reads, {kM0, 1});

  writes.clear();
  add(writes, result.registers());
  add(writes, flag_result.registers());
  if (opcode->has(Trait::Swaps)) add(writes, sources[0].registers());
  if (opcode->has(Trait::WritesExec) && flag_result.reg != kExec)
    add(writes, {kExec, is_salu(format) ? opcode->result.dwords : mask_dwords});
  if (opcode->has(Trait::WritesM0)) add(writes, {kM0, 1});

  execute = opcode->execute;
  if (opcode->kernel != nullptr) prepare_vector_execution(*this);
}

}  // namespace lanediff
