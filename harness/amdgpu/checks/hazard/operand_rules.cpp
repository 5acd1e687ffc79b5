// Operands that the encodings can express and the hardware cannot serve.

#include <bitset>

#include "checks/hazard/path_rules.h"

namespace lanediff::hazard {
namespace {

// A register and the pair that starts with it are one value.
Outcome too_many_scalars(HazardState&, const PathStep& step) {
  if (!step.is(kValu)) return {};
  const Instruction& whole = *step.instruction;
  std::bitset<kScalarCount> scalars;
  for (const Instruction& operation : whole.operations()) {
    for (const Operand& source : operation.sources) {
      if (source.kind == Operand::Kind::Scalar) scalars.set(source.reg);
    }
    if (operation.flag_source.kind == Operand::Kind::Scalar) scalars.set(operation.flag_source.reg);
  }
  return scalars.count() + has_literal(whole) > (step.is(kShift64) ? 1 : 2) ? Outcome(Violation{})
                                                                            : std::nullopt;
}

bool are_vectors(const Operand& x, const Operand& y) {
  return x.kind == Operand::Kind::Vector && y.kind == Operand::Kind::Vector;
}

bool are_one_vector(const Operand& x, const Operand& y) { return are_vectors(x, y) && x.reg == y.reg; }

// On RDNA 4 the halves may share a register, and the second of two moves reads through the third port. Only
// LLVM lets them share their third source.
Outcome dual_issue_banks(HazardState&, const PathStep& step) {
  if (!step.instruction->pair) return {};
  const auto& [x, y] = *step.instruction->pair;
  const bool is_gfx12 = step.context.subtarget().has(Feature::GFX12Insts);
  if (is_gfx12 && x.opcode->source_count() == 1 && y.opcode->source_count() == 1) return {};
  constexpr std::array kBanks{4, 4, 2};
  for (unsigned i = 0; i < kBanks.size(); ++i) {
    const bool is_shared = is_gfx12 && are_one_vector(x.sources[i], y.sources[i]);
    if (!are_vectors(x.sources[i], y.sources[i]) || (is_shared && i != 2)) continue;
    if (x.sources[i].reg % kBanks[i] == y.sources[i].reg % kBanks[i])
      return Violation{.reg = y.sources[i].reg, .weight = weight_of(is_shared)};
  }
  return {};
}

// The manual and Mesa forbid it. LLVM avoids it only where the halves share a source, and so issue in turn.
Outcome dual_issue_overwrite(HazardState&, const PathStep& step) {
  if (!step.instruction->pair) return {};
  const auto& [x, y] = *step.instruction->pair;
  if (!includes(y.reads, x.result.reg)) return {};
  const bool are_moves = x.opcode->source_count() == 1 && y.opcode->source_count() == 1;
  const bool issue_in_turn = !are_moves && (are_one_vector(x.sources[0], y.sources[0]) ||
                                            are_one_vector(x.sources[1], y.sources[1]));
  return Violation{.reg = x.result.reg, .weight = weight_of(!issue_in_turn)};
}

Outcome scalar_transcendental_to_vcc(HazardState&, const PathStep& step) {
  const Operand& result = step.instruction->result;
  const bool is_broken =
      step.is(kValu) && !step.is(kReadLane | kReadFirstLane) && result.registers().overlaps(kVccPair);
  return is_broken ? Outcome(Violation{.reg = result.reg}) : std::nullopt;
}

// The addend is left out: where half of it is undefined, compilers let the result lie on that half.
Outcome wide_product_over_factor(HazardState&, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  if (!step.is(kMad64)) return {};
  for (const Operand& factor : std::span(instruction.sources).first(2)) {
    if (factor.registers().overlaps(instruction.result.registers())) return Violation{.reg = factor.reg};
  }
  return {};
}

// ds_read_b96_tr_b6 alone may start at any register.
Outcome odd_register_tuple(HazardState&, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  const auto is_odd = [](const Operand& operand) {
    return operand.kind == Operand::Kind::Vector && operand.dwords > 1 && operand.reg % 2 != 0;
  };
  const bool is_exempt = instruction.opcode->memory.variant == MemoryOperation::Variant::Transposed &&
                         instruction.result.dwords == 3;
  if (is_odd(instruction.result) && !is_exempt) return Violation{.reg = instruction.result.reg};
  const auto* source = std::ranges::find_if(instruction.sources, is_odd);
  return source != instruction.sources.end() ? Outcome(Violation{.reg = source->reg}) : std::nullopt;
}

Outcome constant_accumulator(HazardState&, const PathStep& step) {
  const bool is_constant = step.instruction->sources[2].kind == Operand::Kind::Constant;
  return step.is(kMatrix) && is_constant ? Outcome(Violation{}) : std::nullopt;
}

Outcome plain_fp8_conversion(HazardState&, const PathStep& step) {
  return step.is(kFp8ToF32) && !step.instruction->is_sdwa ? Outcome(Violation{}) : std::nullopt;
}

// LLVM's assembler refuses it on CDNA 3 and 4. On RDNA 3 only its code generator avoids it.
Outcome dot_with_op_sel(HazardState&, const PathStep& step) {
  const Instruction& instruction = *step.instruction;
  // A dual issue has no op_sel.
  if (!step.is(kDot) || instruction.pair || !instruction.opcode->has(Trait::PairedSources)) return {};
  const auto& [low, high] = instruction.source_modifiers;
  for (unsigned i = 0; i < 2; ++i) {
    if (instruction.sources[i].kind == Operand::Kind::Constant ||
        (low[i].part == Part::Word0 && high[i].part == Part::Word1))
      continue;
    const bool is_refused = step.context.subtarget().has(Feature::GFX940Insts);
    return Violation{.reg = instruction.sources[i].reg, .weight = weight_of(!is_refused)};
  }
  return {};
}

Outcome negative_scratch_offset(HazardState&, const PathStep& step) {
  const Instruction& access = *step.instruction;
  const bool is_broken =
      access.format == Format::Scratch && access.sources[kScalarBase] && access.addressing.offset < 0;
  return is_broken ? Outcome(Violation{}) : std::nullopt;
}

Outcome unaligned_negative_scratch_offset(HazardState&, const PathStep& step) {
  const Instruction& access = *step.instruction;
  const i32 offset = access.addressing.offset;
  const bool is_broken =
      access.format == Format::Scratch && access.sources[kAddress] && offset < 0 && offset % 4 != 0;
  return is_broken ? Outcome(Violation{}) : std::nullopt;
}

Outcome flat_offset(HazardState&, const PathStep& step) {
  const Instruction& access = *step.instruction;
  return access.format == Format::Flat && access.addressing.offset != 0 ? Outcome(Violation{}) : std::nullopt;
}

Outcome branch_by_3f(HazardState&, const PathStep& step) {
  constexpr u64 kBadDistance = u64{0x3f} * 4;
  const Instruction& branch = *step.instruction;
  const bool is_broken = branch.format == Format::Sopp && branch.opcode->control == Control::Branch &&
                         branch.branch_target == branch.next_address() + kBadDistance;
  return is_broken ? Outcome(Violation{}) : std::nullopt;
}

Outcome instruction_prefetch(HazardState&, const PathStep& step) {
  return step.is(kInstPrefetch) ? Outcome(Violation{}) : std::nullopt;
}

// A note: LLVM sets both bits from release 17 on, and neither it nor the manual says what fails without.
Outcome store_without_scope(HazardState&, const PathStep& step) {
  const Instruction& store = *step.instruction;
  const bool is_bare = step.is(kVmem) && store.opcode->memory.kind == MemoryOperation::Kind::Store &&
                       !(store.addressing.has_near_bit && store.addressing.has_far_bit);
  return is_bare ? Outcome(Violation{.weight = Alarm::Weight::Note}) : std::nullopt;
}

// clang-format off
constexpr PathRow kRows[]{
    {named("scalar-sources", "getConstantBusLimit",
           "a VALU instruction reads more than two scalar values, or a 64-bit shift more than one"),
     kGfx10Plus, {.rdna2 = "6.2.1", .rdna3 = "7.2.2.3", .rdna4 = "7.2.2.2"},
     "move one of them to a VGPR", too_many_scalars},
    {named("dual-issue-banks", "checkVOPDRegConstraints",
           "both halves of a dual issue read the same source from one bank of VGPRs"),
     kGfx11Plus, {.rdna3 = "7.6", .rdna4 = "7.8"}, "issue the two apart, or choose another register",
     dual_issue_banks},
    {named("dual-issue-overwrite", "checkVOPDRegConstraints",
           "the first half of a dual issue overwrites a source of the second"),
     kGfx12, {.rdna4 = "7.8"}, "exchange the halves, or issue them apart", dual_issue_overwrite},
    {named("pseudo-scalar-vcc", "PseudoScalarTrans",
           "a transcendental on SGPRs has VCC as its destination"),
     kGfx12, {.rdna4 = "7.10"}, "give it another SGPR", scalar_transcendental_to_vcc},
    {named("mad64-overlap", "MADIntraFwdBug",
           "v_mad_u64_u32 or v_mad_i64_i32 overwrites one of its factors"),
     {{Feature::MADIntraFwdBug}}, {}, "give it a destination apart from its sources", wide_product_over_factor},
    {named("odd-register-tuple", "RequiresAlignedVGPRs",
           "an operand of several VGPRs or AGPRs starts at an odd one"),
     {{Feature::RequiresAlignedVGPRs}}, {.cdna = "3.6.4"}, "start it at an even register", odd_register_tuple},
    {named("mfma-constant-accumulator", "MFMAInlineLiteralBug",
           "a matrix instruction takes an inline constant as C"),
     {{Feature::MFMAInlineLiteralBug}}, {}, "write the constant to AGPRs first", constant_accumulator},
    {named("fp8-conversion-vop1", "CvtFP8VOP1Bug",
           "v_cvt_f32_fp8 or v_cvt_f32_bf8 is encoded as VOP1 without SDWA"),
     {{Feature::CvtFP8VOP1Bug}}, {}, "use SDWA with src0_sel:BYTE_0", plain_fp8_conversion},
    {named("dot-op-sel", "DOTOpSelHazard",
           "a dot product picks the halves of a source with op_sel"),
     {{Feature::DOTOpSelHazard}}, {}, "put the halves in order first", dot_with_op_sel},
    {named("scratch-negative-offset", "NegativeScratchOffsetBug",
           "a scratch instruction has an SGPR offset and a negative immediate one"),
     {{Feature::NegativeScratchOffsetBug}}, {}, "add the two in the SGPR first", negative_scratch_offset},
    {named("scratch-unaligned-offset", "NegativeUnalignedScratchOffsetBug",
           "a scratch instruction has a VGPR offset and a negative immediate one that is no multiple of 4"),
     {{Feature::NegativeUnalignedScratchOffsetBug}}, {}, "add the two in the VGPR first",
     unaligned_negative_scratch_offset},
    {named("flat-offset", "FlatSegmentOffsetBug",
           "a flat instruction has an immediate offset, which is ignored in global memory"),
     {{Feature::FlatSegmentOffsetBug}}, {}, "add it to the address first", flat_offset},
    {named("branch-offset", "Offset3fBug",
           "a branch has an offset of 0x3f"),
     {{Feature::Offset3fBug}}, {}, "put `s_nop 0` after the branch", branch_by_3f},
    {named("instruction-prefetch", "InstFwdPrefetchBug",
           "s_inst_prefetch can hang the wave"),
     {{Feature::InstFwdPrefetchBug}}, {}, "leave it out", instruction_prefetch},
    {named("store-scope-bits", "ForceStoreSC0SC1",
           "a store lacks sc0 or sc1"),
     {{Feature::ForceStoreSC0SC1}}, {}, "give it `sc0 sc1`", store_without_scope},
};
// clang-format on

}  // namespace

bool has_literal(const Instruction& instruction) {
  const bool has_controls = instruction.dpp || instruction.is_sdwa;
  return !has_controls && instruction.size > (instruction.format >= Format::Vop3 ? 8 : 4);
}

std::span<const PathRow> operand_rows() { return kRows; }

}  // namespace lanediff::hazard
