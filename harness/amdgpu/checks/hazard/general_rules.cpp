// The wait states of section 4.5 in each manual. docs/hazards.md explains where they differ from LLVM's.

#include "checks/hazard/rules.h"

namespace lanediff::hazard {
namespace {

using enum Feature;

constexpr SubtargetPredicate kAll{.without = {NoDataDepHazard}};
constexpr SubtargetPredicate kFromVega{{GFX9Insts}, {NoDataDepHazard}};
constexpr SubtargetPredicate kBeforeGfx940{.without = {NoDataDepHazard, GFX940Insts}};
constexpr SubtargetPredicate kGfx950{{GFX950Insts}};
constexpr SubtargetPredicate kVDecCoExec{{VDecCoExecHazard}};
constexpr SubtargetPredicate kTransForwarding{{TransForwardingHazard}};
constexpr SubtargetPredicate kDstSel{{DstSelForwardingHazard}};
constexpr Origin kTable = Origin::WaitStateTable;

constexpr Operands kSetregWrites{kSetReg, kNamedRegister, kHardwareRegisters};
constexpr Operands kSaluWritesM0{kSalu, kResults, kM0Alone};
constexpr Operands kValuWritesScalar{kValu, kResults, kScalars};
constexpr Operands kValuWritesVcc{kValu, kResults, kVccPair};
constexpr Operands kValuWritesExec{kValu, kResults, kExecPair};
constexpr Operands kValuWritesVgpr{kValu, kResults, kVgprs};
constexpr Operands kWideStoreData{kWideStore, kStoreData, kVectors};

Waits before_overwriting_store_data(const Meeting& meeting) {
  return agreed(meeting.subtarget.has(GFX940Insts) ? 2 : 1);
}

// LLVM 23 waits on CDNA 3 too, where nobody measured it.
Waits before_overwriting_offset_store_data(const Meeting& meeting) {
  return meeting.subtarget.has(GFX950Insts) ? agreed(1) : llvm_only(1);
}

// The manuals let a carry through at once. A lane select and v_div_fmas have longer rules of their own.
Waits before_reading_scalar(const Meeting& meeting) {
  const Instruction& later = *meeting.later.instruction;
  const bool has_lane_select = meeting.later.is(kReadLane | kWriteLane);
  const auto constants = std::span(later.sources).first(has_lane_select ? 1 : later.sources.size());
  const bool is_constant = std::ranges::any_of(
      constants, [&](const Operand& source) { return source.registers().overlaps(meeting.operand); });
  if (is_constant || meeting.later.is(kCndMask)) return agreed(2);
  return has_lane_select || meeting.later.is(kDivFmas) ? agreed(0) : llvm_only(2);
}

// LLVM also counts the destination, whose old value shows through in lanes that are not written.
Waits before_dpp(const Meeting& meeting) {
  const bool is_source = std::ranges::any_of(meeting.later.instruction->sources, [&](const Operand& source) {
    return source.registers().overlaps(meeting.operand);
  });
  return is_source ? agreed(2) : llvm_only(2);
}

// clang-format off
constexpr Row kRows[]{
    {named("setreg-getreg", "checkGetRegHazards",
           "s_getreg reads a hardware register too soon after s_setreg wrote it"),
     kAll, kTable, kSetregWrites, {kGetReg, kNamedRegister, kHardwareRegisters}, agreed(2)},
    {named("setreg-setreg", "checkSetRegHazards",
           "s_setreg writes a hardware register too soon after another did"),
     kAll, kTable, kSetregWrites, kSetregWrites, agreed(2)},
    {named("setreg-rfe", "checkRFEHazards",
           "s_rfe comes too soon after s_setreg wrote TRAPSTS"),
     kAll, kTable, kSetregWrites, {kRfe, kImplied, kTrapStatusRegister}, agreed(1)},
    {named("setvskip-getreg", "",
           "s_getreg reads MODE too soon after s_setvskip"),
     kAll, kTable, {kSetVskip, kImplied, kModeRegister}, {kGetReg, kNamedRegister, kModeRegister},
     manual_only(2)},
    {named("vskip-vector", "",
           "a vector instruction comes too soon after s_setreg wrote MODE.VSKIP"),
     kAll, kTable, {kSetRegOfVskip, kImplied, kModeRegister},
     {kValu | kMatrix | kVmem | kLds, kImplied, kModeRegister}, manual_only(2)},

    {named("m0-message", "ReadM0SendMsgHazard",
           "a message or GDS instruction comes too soon after the SALU wrote M0"),
     kAll, kTable, kSaluWritesM0, {kMessage, kImplied, kM0Alone}, agreed(1)},
    {named("m0-lds", "ReadM0LdsDmaHazard",
           "an LDS address is taken from M0 too soon after the SALU wrote it"),
     kFromVega, kTable, kSaluWritesM0, {kAddTid | kLdsDma, kImplied, kM0Alone}, agreed(1)},
    {named("m0-movrel", "ReadM0MovRelInterpHazard",
           "s_movrel comes too soon after the SALU wrote M0"),
     kFromVega, kTable, kSaluWritesM0, {kMovRel, kImplied, kM0Alone}, agreed(1)},

    {named("sgpr-vmem", "checkVMEMHazards",
           "a vector memory instruction reads an SGPR too soon after the VALU wrote it"),
     kAll, kTable, kValuWritesScalar, {kVmem, kSources | kHiddenAddress, kScalars}, agreed(5)},
    {named("sgpr-lane-select", "checkRWLaneHazards",
           "an SGPR selects a lane too soon after the VALU wrote it"),
     kAll, kTable, kValuWritesScalar, {kReadLane | kWriteLane, kSource1, kScalars}, agreed(4)},
    {named("sgpr-valu", "VDecCoExecHazard",
           "the VALU reads an SGPR, VCC or EXEC too soon after it wrote it"),
     kVDecCoExec, kTable, kValuWritesScalar, {kValu | kMatrix, kSources | kFlagSource, kScalars}, agreed(2),
     before_reading_scalar},
    {named("vcc-div-fmas", "checkDivFMasHazards",
           "v_div_fmas comes too soon after the VALU wrote VCC"),
     kAll, kTable, kValuWritesVcc, {kDivFmas, kImplied, kVccPair}, agreed(4)},
    {named("vcc-mixed-use", "",
           "the VALU reads VCC as a constant too soon after it wrote it"),
     kBeforeGfx940, kTable, kValuWritesVcc, {kValu, kSources, kVccPair},
     manual_only(1)},
    {named("mask-zero-test", "",
           "the VALU reads VCCZ or EXECZ too soon after it wrote VCC or EXEC"),
     kAll, kTable, kValuWritesScalar, {kValu, kZeroTest, kScalars}, manual_only(5)},

    {named("exec-dpp", "checkDPPHazards",
           "a DPP instruction comes too soon after the VALU wrote EXEC"),
     kAll, kTable, kValuWritesExec, {kDpp, kImplied, kExecPair}, agreed(5)},
    {named("exec-vmem", "checkVMEMHazards",
           "a vector memory instruction comes too soon after the VALU wrote EXEC"),
     kAll, kTable, kValuWritesExec, {kVmem, kImplied, kExecPair}, llvm_only(5)},
    {named("exec-lane-access", "VDecCoExecHazard",
           "a single lane is read or written too soon after the VALU wrote EXEC"),
     kVDecCoExec, kTable, kValuWritesExec, {kReadLane | kReadFirstLane | kWriteLane, kImplied, kExecPair},
     agreed(4)},
    {named("exec-permlane", "checkPermlaneHazards",
           "v_permlane comes too soon after the VALU wrote EXEC"),
     kGfx950, kTable, kValuWritesExec, {kPermlane, kImplied, kExecPair}, agreed(4)},

    {named("vgpr-dpp", "checkDPPHazards",
           "a DPP instruction reads a VGPR too soon after the VALU wrote it"),
     kAll, kTable, kValuWritesVgpr, {kDpp, kSources | kResults, kVgprs}, agreed(2), before_dpp},
    {named("vgpr-readlane", "VDecCoExecHazard",
           "a single lane of a VGPR is read too soon after the VALU wrote it"),
     kVDecCoExec, kTable, kValuWritesVgpr, {kReadLane | kReadFirstLane, kSource0, kVgprs}, agreed(1)},
    {named("vgpr-permlane", "checkPermlaneHazards",
           "v_permlane reads a VGPR too soon after the VALU wrote it"),
     kGfx950, kTable, kValuWritesVgpr, {kPermlane, kSources | kResults, kVgprs}, agreed(2)},
    {named("transcendental-read", "TransForwardingHazard",
           "the VALU reads a transcendental result too soon"),
     kTransForwarding, kTable, {kTrans, kResults, kVgprs}, {kValu, kSources, kVgprs, kTrans},
     agreed(1)},
    {named("partial-result-read", "DstSelForwardingHazard",
           "the VALU uses a result too soon after SDWA or op_sel placed it"),
     kDstSel, kTable, {kPlacesResult, kResults, kVgprs}, {kValu, kSources | kKeptResult, kVgprs},
     agreed(1)},
    {named("partial-result-overwrite", "DstSelForwardingHazard",
           "the VALU replaces a result too soon after SDWA or op_sel placed it"),
     kDstSel, kTable, {kPlacesResult, kResults, kVgprs}, {kValu | kMatrix, kResults, kVgprs},
     llvm_only(1)},

    {named("store-data-valu", "createsVALUHazard",
           "the VALU overwrites the data of a store of over 64 bits too soon"),
     kAll, kTable, kWideStoreData, {kValu | kMatrix, kResults, kVectors}, agreed(2),
     before_overwriting_store_data},
    {named("store-data-sgpr-offset", "createsVALUHazard",
           "the VALU overwrites the data of a buffer store of over 64 bits with an SGPR offset too soon"),
     kVDecCoExec, Origin::Measured, {kOffsetWideStore, kStoreData, kVectors},
     {kValu | kMatrix, kResults, kVectors}, agreed(1), before_overwriting_offset_store_data},
    {named("store-data-load", "",
           "a load overwrites the data of a store of over 64 bits too soon"),
     kAll, kTable, kWideStoreData, {kVmem | kLds, kResults, kVectors}, manual_only(1)},
};
// clang-format on

}  // namespace

std::span<const Row> general_rows() { return kRows; }

}  // namespace lanediff::hazard
