#include "isa/indexing.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Returns false where the operand leaves the registers from `first` to `end`; it then names the first.
bool advance(Operand& operand, u32 distance, Reg first, Reg end) {
  const bool fits = u64{operand.reg} + distance + operand.dwords <= end;
  operand.reg = fits ? operand.reg + distance : first;
  return fits;
}

Instruction without_effect(const Instruction& original) {
  Instruction skipped{.opcode = find_opcode("s_nop", emulated_subtargets().front()),
                      .format = Format::Sopp,
                      .size = original.size,
                      .address = original.address,
                      .text = original.text};
  skipped.complete();
  return skipped;
}

// Returns false where the instruction does nothing.
bool move_relative(Instruction& instruction, const Indexing& indexing) {
  const Opcode& opcode = *instruction.opcode;
  const auto relative = [&](Operand& operand, unsigned low) {
    const u32 distance = opcode.has(Trait::SplitsM0) ? bits(indexing.m0, low + 9, low) : indexing.m0;
    if (operand.kind == Operand::Kind::Vector) return advance(operand, distance, kVgpr0, indexing.vgpr_end);
    return operand.kind != Operand::Kind::Scalar || advance(operand, distance, 0, indexing.sgpr_end);
  };
  const bool has_source = !opcode.has(Trait::RelativeSource) || relative(instruction.sources[0], 0);
  const bool has_result = !opcode.has(Trait::RelativeResult) || relative(instruction.result, 16);
  return has_result && (has_source || !opcode.has(Trait::Swaps));
}

bool is_block(const Instruction& instruction) {
  return instruction.opcode != nullptr &&
         instruction.opcode->memory.variant == MemoryOperation::Variant::Block;
}

// It keeps its mask as its immediate, and touches only the registers that the mask picks.
Instruction masked_block(Instruction block, u32 mask) {
  Operand& data = block.result ? block.result : block.sources[kData];
  const Reg first = data.reg;
  block.immediate = mask;
  data.dwords = 0;
  block.complete();
  data.dwords = std::bit_width(mask);
  if (first + data.dwords > kAgpr0) throw Unsupported("`{}` runs past the last register", block.text);
  for (const unsigned i : LanesOf(mask))
    (block.result ? block.writes : block.reads).push_back({static_cast<Reg>(first + i), 1});
  return block;
}

}  // namespace

u32 effective_m0(const Instruction& instruction, u32 m0) {
  if (is_block(instruction)) return m0;
  if (!is_relative_move(instruction)) return m0 & 0xf0ff;
  // Any larger distance is just as far out of range.
  return instruction.opcode->has(Trait::SplitsM0) ? m0 & 0x03ff03ff : std::min<u32>(m0, kAgpr0 - kVgpr0);
}

bool is_relative_move(const Instruction& instruction) {
  return instruction.opcode != nullptr &&
         (instruction.opcode->has(Trait::RelativeSource) || instruction.opcode->has(Trait::RelativeResult) ||
          is_block(instruction));
}

Instruction indexed(const Instruction& instruction, const Indexing& indexing) {
  if (instruction.opcode == nullptr) return instruction;
  if (is_block(instruction)) return masked_block(instruction, indexing.m0);
  const bool is_vector_unit = !is_salu(instruction.format) && instruction.format != Format::Smem;
  if ((indexing.mode & mode::kSkipVectors) != 0 && is_vector_unit) return without_effect(instruction);

  Instruction moved = instruction;
  bool has_result = move_relative(moved, indexing);
  const bool indexes_vgprs = (indexing.mode & mode::kGprIndexing) != 0 && is_valu(instruction.format);
  if (indexes_vgprs) {
    const auto index = [&](Operand& operand, unsigned enable_bit) {
      const bool is_vgpr = operand.kind == Operand::Kind::Vector && operand.reg < kAgpr0;
      return !is_vgpr || !bit(indexing.m0, enable_bit) ||
             advance(operand, bits(indexing.m0, 7, 0), kVgpr0, indexing.vgpr_end);
    };
    for (unsigned i = 0; i < 3; ++i) index(moved.sources[i], 12 + i);
    has_result = index(moved.result, 15);
  }
  if (instruction.opcode->has(Trait::Accumulates))
    moved.sources[instruction.opcode->source_count() - 1] = moved.result;
  if (has_result) {
    moved.complete();
  } else {
    moved = without_effect(instruction);
  }
  if (indexes_vgprs) moved.reads.push_back({kM0, 1});
  return moved;
}

}  // namespace lanediff
