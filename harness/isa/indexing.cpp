#include "isa/indexing.h"

namespace lanediff {
namespace {

// Returns false where the operand leaves the registers from `first` to `end`; it then names the first.
bool advance(Operand& operand, u32 distance, Reg first, Reg end) {
  const bool fits = u64{operand.reg} + distance + operand.dwords <= end;
  operand.reg = fits ? operand.reg + distance : first;
  return fits;
}

Instruction without_effect(const Instruction& original) {
  Instruction skipped{.opcode = find_opcode("s_nop", Generation::Vega),
                      .format = Format::Sopp,
                      .size = original.size,
                      .address = original.address,
                      .text = original.text};
  skipped.complete();
  return skipped;
}

}  // namespace

bool is_relative_move(const Instruction& instruction) {
  return instruction.opcode != nullptr &&
         (instruction.opcode->has(Trait::RelativeSource) || instruction.opcode->has(Trait::RelativeResult));
}

Instruction indexed(const Instruction& instruction, const Indexing& indexing) {
  if (instruction.opcode == nullptr) return instruction;
  const bool is_vector_unit = !is_salu(instruction.format) && instruction.format != Format::Smem;
  if ((indexing.mode & mode::kSkipVectors) != 0 && is_vector_unit) return without_effect(instruction);

  Instruction moved = instruction;
  bool has_result = true;
  if (instruction.opcode->has(Trait::RelativeSource) && moved.sources[0].kind == Operand::Kind::Scalar) {
    advance(moved.sources[0], indexing.m0, 0, kSgprCount);
  }
  if (instruction.opcode->has(Trait::RelativeResult))
    has_result = advance(moved.result, indexing.m0, 0, kSgprCount);
  const bool indexes_vgprs = (indexing.mode & mode::kGprIndexing) != 0 && is_valu(instruction.format);
  if (indexes_vgprs) {
    const auto index = [&](Operand& operand, unsigned enable_bit) {
      const bool is_vgpr = operand.kind == Operand::Kind::Vector && operand.reg < kAgpr0;
      return !is_vgpr || !bit(indexing.m0, enable_bit) ||
             advance(operand, bits(indexing.m0, 7, 0), kVgpr0, indexing.vgpr_end);
    };
    for (unsigned i = 0; i < 3; ++i) index(moved.sources[i], 12 + i);
    has_result = index(moved.result, 15);
    if (instruction.opcode->has(Trait::Accumulates))
      moved.sources[instruction.opcode->source_count() - 1] = moved.result;
  }
  if (has_result) {
    moved.complete();
  } else {
    moved = without_effect(instruction);
  }
  if (indexes_vgprs) moved.reads.push_back({kM0, 1});
  return moved;
}

}  // namespace lanediff
