// The wait states around matrix instructions, dot products and AGPRs (CDNA1 and CDNA2, section 7.2; CDNA3,
// section 7.5; CDNA4, section 7.6). Most grow with the passes that the earlier instruction takes.

#include "checks/hazard/rules.h"

namespace lanediff::hazard {
namespace {

// Until the whole result can be read from the register file.
unsigned result_latency(const Meeting& meeting) {
  const unsigned passes = meeting.earlier.passes;
  if (!meeting.subtarget.has(Feature::GFX90AInsts) || meeting.earlier.is(kSgemm)) return passes + 2;
  if (meeting.earlier.is(kDgemm)) return passes == 4 ? 6 : passes + 3;
  return passes + (meeting.subtarget.has(Feature::GFX950Insts) && passes > 2 ? 4 : 3);
}

// For a C that the earlier result cannot be forwarded to.
Waits before_overlapping_accumulator(const Meeting& meeting) {
  const auto& [subtarget, earlier, later, operand, elapsed, between] = meeting;
  const unsigned passes = earlier.passes;
  if (!subtarget.has(Feature::GFX90AInsts)) return agreed(2);
  if (earlier.is(kDgemm)) return agreed(later.is(kXdl) ? 0 : passes == 4 ? 4 : passes + 1);
  if (!subtarget.has(Feature::GFX940Insts)) return agreed(later.is(kDgemm) ? passes + 1 : passes);
  if (earlier.is(kSgemm)) {
    if (!later.is(kXdl)) return agreed(passes);
    return subtarget.has(Feature::GFX950Insts) ? agreed(0) : manual_only(passes);
  }
  return agreed(passes + (subtarget.has(Feature::GFX950Insts) && (passes > 2 || later.is(kXdl)) ? 2 : 1));
}

bool is_whole_result(const Meeting& meeting) {
  const RegisterRange result = meeting.earlier.instruction->result.registers();
  return result.first == meeting.operand.first && result.count == meeting.operand.count;
}

Waits before_accumulating(const Meeting& meeting) {
  const auto& [subtarget, earlier, later, operand, elapsed, between] = meeting;
  const Waits overlapping = before_overlapping_accumulator(meeting);
  if (!is_whole_result(meeting)) return overlapping;

  Waits chained = agreed(0);
  // Another between the two keeps their pipeline for its own four passes.
  if (earlier.is(kDgemm) && earlier.passes == 4) chained = {4, 4, (between & kDgemm) != 0};
  if (subtarget.has(Feature::GFX940Insts) && earlier.passes == 2)
    chained = earlier.is(kSgemm) && later.is(kXdl) ? llvm_only(2) : agreed(2);
  // The manuals forward only between equal pass counts, which LLVM does not check.
  if (earlier.passes != later.passes) chained = {overlapping.manual, chained.llvm};
  return chained;
}

// What before_accumulating lets through as a chain, though the opcode changes.
Waits before_accumulating_with_other_opcode(const Meeting& meeting) {
  const auto& [subtarget, earlier, later, operand, elapsed, between] = meeting;
  const bool is_other =
      earlier.instruction->opcode != later.instruction->opcode && earlier.passes == later.passes;
  return llvm_only(is_other && is_whole_result(meeting) ? before_overlapping_accumulator(meeting).llvm : 0);
}

Waits before_multiplying(const Meeting& meeting) {
  return agreed(!meeting.subtarget.has(Feature::GFX90AInsts) ? 4 : result_latency(meeting));
}

Waits before_valu_read(const Meeting& meeting) { return agreed(result_latency(meeting)); }

Waits before_memory_read(const Meeting& meeting) {
  if (meeting.earlier.is(kDgemm)) return agreed(meeting.earlier.passes == 4 ? 9 : 18);
  return agreed(result_latency(meeting));
}

Waits before_overwriting_result(const Meeting& meeting) {
  if (!meeting.subtarget.has(Feature::GFX90AInsts)) return agreed(meeting.earlier.passes - 1);
  // LLVM kept CDNA3's count where CDNA4 doubled the passes.
  if (meeting.earlier.is(kDgemm) && meeting.earlier.passes == 16) return {result_latency(meeting), 11};
  return agreed(result_latency(meeting));
}

Waits before_overwriting_accumulator(const Meeting& meeting) {
  const unsigned passes = meeting.earlier.passes;
  return agreed(!meeting.subtarget.has(Feature::GFX90AInsts) ? std::max(passes, 3U) - 3 : passes - 1);
}

Waits before_matrix_read(const Meeting& meeting) {
  // Another of its kind keeps their pipeline for at least two passes. Tensile schedules by that.
  const bool is_held_back = (meeting.between & meeting.later.kinds) != 0;
  const bool is_cdna1 = !meeting.subtarget.has(Feature::GFX90AInsts);
  if (is_cdna1 && meeting.operand.overlaps(kAgprs)) return agreed(0);
  return !is_cdna1 && meeting.earlier.is(kDot) ? manual_only(3) : Waits{2, 2, is_held_back};
}

// Only C is wider than two registers, and it is read last.
Waits before_reading_written_agpr(const Meeting& meeting) {
  return agreed(meeting.operand.count > 2 ? 1 : 3);
}

// A chain of one opcode forwards its sum.
Waits before_using_dot(const Meeting& meeting) {
  const Instruction& later = *meeting.later.instruction;
  const bool is_chained = later.opcode == meeting.earlier.instruction->opcode &&
                          !later.sources[0].registers().overlaps(meeting.operand) &&
                          !later.sources[1].registers().overlaps(meeting.operand);
  return agreed(is_chained ? 0 : 3);
}

// Hardware holds a memory instruction back for the VALU's result, but miscounts across one of these.
template <Kinds Between>
Waits across(const Meeting& meeting) {
  return agreed(meeting.elapsed == 1 && (meeting.between & Between) != 0 ? 2 : 0);
}

constexpr SubtargetPredicate kAllCdna{{Feature::MAIInsts}};
constexpr SubtargetPredicate kCdna1{{Feature::MAIInsts}, {Feature::GFX90AInsts}};
constexpr SubtargetPredicate kCdna2{{Feature::GFX90AInsts}, {Feature::GFX940Insts}};
constexpr SubtargetPredicate kFromCdna2{{Feature::GFX90AInsts}};
constexpr Origin kTable = Origin::MatrixTable;
constexpr Waits kLongest = agreed(20);
constexpr Kinds kAgprMove = kAccVgprRead | kAccVgprWrite;

constexpr Operands kMatrixResult{kMatrix, kResults, kVectors};
constexpr Operands kMemoryReads{kVmem | kLds, kSources, kVectors};
constexpr Operands kOverwrites{kValu | kVmem | kLds, kResults, kVectors};

// clang-format off
constexpr Row kRows[]{
    {named("vgpr-mfma", "checkMAIHazards",
           "a matrix instruction reads a register too soon after the VALU wrote it"),
     kAllCdna, kTable, {kValu, kResults, kVectors}, {kMatrix, kSources, kVectors}, agreed(3),
     before_matrix_read},
    {named("exec-mfma", "checkMAIHazards",
           "a matrix instruction comes too soon after the VALU wrote EXEC"),
     kAllCdna, kTable, {kValu, kResults, kExecPair}, {kMatrix, kImplied, kExecPair}, agreed(4)},
    {named("mfma-accumulator", "checkMAIHazards",
           "a matrix instruction reads the result of another as C too soon"),
     kAllCdna, kTable, kMatrixResult, {kMatrix, kAccumulator, kVectors}, kLongest, before_accumulating},
    {named("mfma-chain-opcode", "checkMAIHazards90A",
           "a matrix instruction reads the result of one with another opcode as C"),
     {{Feature::GFX950Insts}}, Origin::Proposed, kMatrixResult, {kMatrix, kAccumulator, kVectors},
     llvm_only(18), before_accumulating_with_other_opcode},
    {named("mfma-factor", "checkMAIHazards",
           "a matrix instruction reads the result of another as A, B or the like too soon"),
     kAllCdna, kTable, kMatrixResult, {kMatrix, kFactors, kVectors}, kLongest, before_multiplying},
    {named("mfma-valu-read", "checkMAIVALUHazards",
           "the VALU reads the result of a matrix instruction too soon"),
     kAllCdna, kTable, kMatrixResult, {kValu, kSources, kVectors}, kLongest, before_valu_read},
    {named("mfma-memory-read", "checkMAIVALUHazards",
           "a memory instruction reads the result of a matrix instruction too soon"),
     kFromCdna2, kTable, kMatrixResult, kMemoryReads, kLongest, before_memory_read},
    {named("mfma-result-overwrite", "checkMAIVALUHazards",
           "the result of a matrix instruction is overwritten too soon"),
     kAllCdna, kTable, kMatrixResult, kOverwrites, kLongest, before_overwriting_result},
    {named("mfma-accumulator-overwrite", "checkMAIVALUHazards",
           "C is overwritten while a matrix instruction still reads it"),
     kAllCdna, kTable, {kXdl, kAccumulator, kVectors}, kOverwrites, agreed(15),
     before_overwriting_accumulator},
    {named("dot-result", "checkMAIVALUHazards",
           "the result of a dot product is read or overwritten too soon"),
     kFromCdna2, kTable, {kDot, kResults, kVgprs}, {kValu | kVmem | kLds, kSources | kResults, kVgprs},
     agreed(3), before_using_dot},

    {named("vgpr-agpr-write", "checkMAIHazards908",
           "v_accvgpr_write reads a VGPR too soon after the VALU wrote it"),
     kCdna1, kTable, {kValu, kResults, kVgprs}, {kAccVgprWrite, kSources, kVgprs}, agreed(2)},
    {named("exec-agpr-write", "checkMAIHazards908",
           "v_accvgpr_write comes too soon after the VALU wrote EXEC"),
     kCdna1, kTable, {kValu, kResults, kExecPair}, {kAccVgprWrite, kImplied, kExecPair}, agreed(4)},
    {named("agpr-write-read", "checkMAIHazards908",
           "an AGPR is read too soon after v_accvgpr_write wrote it"),
     kCdna1, kTable, {kAccVgprWrite, kResults, kAgprs}, {kMatrix | kAccVgprRead, kSources, kAgprs}, agreed(3),
     before_reading_written_agpr},

    {named("agpr-read-memory", "checkMAILdStHazards",
           "a memory instruction reads a VGPR too soon after v_accvgpr_read wrote it"),
     kCdna1, Origin::Llvm, {kAccVgprRead, kResults, kVgprs}, kMemoryReads, agreed(2)},
    {named("vgpr-agpr-move-memory", "checkMAILdStHazards",
           "only an AGPR move parts a VALU write from a memory instruction's read"),
     kCdna1, Origin::Llvm, {kValu, kResults, kVgprs, kAgprMove}, kMemoryReads, agreed(2),
     across<kAgprMove>},
    {named("vgpr-dgemm-memory", "checkMAIVALUHazards",
           "only an f64 MFMA parts a VALU write from a memory instruction's read"),
     kCdna2, Origin::Llvm, {kValu, kResults, kVectors}, kMemoryReads, agreed(2), across<kDgemm>},
    {named("dgemm-fma64", "checkMAIVALUHazards",
           "an f64 fused multiply-add comes too soon after an f64 MFMA"),
     kFromCdna2, Origin::Llvm, {kDgemm, kImplied, kDoublePipeline}, {kFma64, kImplied, kDoublePipeline},
     agreed(2)},
};
// clang-format on

}  // namespace

std::span<const Row> matrix_rows() { return kRows; }

}  // namespace lanediff::hazard
