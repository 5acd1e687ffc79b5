#include "subtarget/subtarget.h"

#include "support/error.h"
#include "support/llvm_processors.h"

namespace lanediff {
namespace {

using enum Feature;
using enum Generation;

constexpr Features kGcn3{DPPBroadcasts, UnpackedD16VMem, LDSRequiresM0Init};
constexpr Features kGfx9{GFX9Insts, DPPBroadcasts, SupportsXNACK, UnalignedDSAccess,
                         NegativeScratchOffsetBug};
constexpr Features kVega7nm = kGfx9 | Features{SupportsSRAMECC, Dot10Insts};
constexpr Features kCdna1 = kVega7nm | Features{MAIInsts, GlobalAtomicsFlushF32, MFMAInlineLiteralBug};
constexpr Features kGfx90a =
    kVega7nm | Features{MAIInsts,       GFX90AInsts,          TgSplitSupport,   PackedTID,
                        KernargPreload, RequiresAlignedVGPRs, Shift64HighRegBug};
constexpr Features kCdna2 = kGfx90a | Features{GlobalAtomicsFlushF32};
constexpr Features kGfx940 =
    kGfx90a | Features{GFX940Insts,      FP8ConversionInsts,    ArchitectedFlatScratch,
                       VDecCoExecHazard, TransForwardingHazard, DstSelForwardingHazard,
                       DOTOpSelHazard};

constexpr Features kCdna3 = kGfx940 | Features{XF32Insts, CvtFP8VOP1Bug, FnuzFloats};

constexpr Features kGfx10{
    GFX9Insts,      GFX10Insts, Wave32, SupportsWGP, Vscnt, UnalignedDSAccess, PartialVCCWritesUpdateVCCZ,
    NoDataDepHazard};
constexpr Features kRdna1 = kGfx10 | Features{SupportsXNACK,
                                              GlobalAtomicsObeyMode,
                                              FPAtomicToDenormModeHazard,
                                              VcmpxPermlaneHazard,
                                              VMEMtoScalarWriteHazard,
                                              SMEMtoVectorWriteHazard,
                                              VcmpxExecWARHazard,
                                              LdsBranchVmemWARHazard,
                                              InstFwdPrefetchBug,
                                              Offset3fBug,
                                              FlatSegmentOffsetBug,
                                              LdsMisalignedBug,
                                              NegativeUnalignedScratchOffsetBug};
constexpr Features kGfx103 = kGfx10 | Features{GFX10_3Insts, Dot10Insts, WaveIndexInWorkgroupInfo};
constexpr Features kRdna2 = kGfx103 | Features{GlobalAtomicsObeyMode, FPAtomicToDenormModeHazard};
constexpr Features kGfx11 =
    kGfx103 |
    Features{GFX11Insts, PermLane64, PackedTID, ArchitectedFlatScratch, VcmpxPermlaneHazard, DOTOpSelHazard};
constexpr Features kRdna3Line = kGfx11 | Features{GlobalAtomicsObeyMode, VALUPartialForwardingHazard,
                                                  VALUMaskWriteHazard, FlatScratchSVSSwizzleBug};
constexpr Features kRdna3 = kRdna3Line | Features{VALUTransUseHazard, MADIntraFwdBug};
constexpr Features kRdna35 = kRdna3Line | Features{SALUFloatInsts};
constexpr Features kRdna4 =
    kGfx11 | Features{GFX12Insts,       SALUFloatInsts,     FP8ConversionInsts,
                      ArchitectedSGPRs, VALUReadSGPRHazard, WaitsBeforeSystemScopeStores};

constexpr u32 kKiB = 1024;

constexpr Subtarget kSubtargets[]{
    {"gfx801", Gcn3, Family::Gfx8, kGcn3 | Features{SupportsXNACK}},
    {"gfx803", Gcn3, Family::Gfx8, kGcn3},
    {"gfx900", Vega, Family::Gfx9, kGfx9},
    {"gfx902", Vega, Family::Gfx9, kGfx9},
    {"gfx904", Vega, Family::Gfx9, kGfx9},
    {"gfx906", Vega7nm, Family::Gfx9, kVega7nm},
    {"gfx908", Cdna1, Family::Gfx9, kCdna1},
    {"gfx909", Vega, Family::Gfx9, kGfx9},
    {"gfx90a", Cdna2, Family::Gfx9, kCdna2, 64 * kKiB, 512},
    {"gfx90c", Vega, Family::Gfx9, kGfx9},
    {"gfx940", Cdna3, Family::Gfx9, kCdna3 | Features{ForceStoreSC0SC1}, 64 * kKiB, 512},
    {"gfx941", Cdna3, Family::Gfx9, kCdna3 | Features{ForceStoreSC0SC1}, 64 * kKiB, 512},
    {"gfx942", Cdna3, Family::Gfx9, kCdna3, 64 * kKiB, 512},
    {"gfx950", Cdna4, Family::Gfx9, kGfx940 | Features{GFX950Insts}, 160 * kKiB, 512},
    {"gfx1010", Rdna1, Family::Gfx10, kRdna1, 64 * kKiB, 512},
    {"gfx1011", Rdna1, Family::Gfx10, kRdna1 | Features{Dot10Insts}, 64 * kKiB, 512},
    {"gfx1012", Rdna1, Family::Gfx10, kRdna1 | Features{Dot10Insts}, 64 * kKiB, 512},
    {"gfx1013", Rdna1, Family::Gfx10, kRdna1, 64 * kKiB, 512},
    {"gfx1030", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1031", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1032", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1033", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1034", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1035", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1036", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx1100", Rdna3, Family::Gfx11, kRdna3 | Features{UserSGPRInit16Bug}, 64 * kKiB, 768},
    {"gfx1101", Rdna3, Family::Gfx11, kRdna3, 64 * kKiB, 768},
    {"gfx1102", Rdna3, Family::Gfx11, kRdna3 | Features{UserSGPRInit16Bug}, 64 * kKiB, 512},
    {"gfx1103", Rdna3, Family::Gfx11, kRdna3, 64 * kKiB, 512},
    {"gfx1150", Rdna35, Family::Gfx11, kRdna35, 64 * kKiB, 512},
    {"gfx1151", Rdna35, Family::Gfx11, kRdna35, 64 * kKiB, 768},
    {"gfx1152", Rdna35, Family::Gfx11, kRdna35, 64 * kKiB, 512},
    {"gfx1153", Rdna35, Family::Gfx11, kRdna35, 64 * kKiB, 512},
    {"gfx1200", Rdna4, Family::Gfx12, kRdna4, 64 * kKiB, 768},
    {"gfx1201", Rdna4, Family::Gfx12, kRdna4, 64 * kKiB, 768},
};

// Each has the instructions that all its members have, and the bugs of any.
constexpr Subtarget kGenericSubtargets[]{
    {"gfx9-generic", Vega, Family::Gfx9, kGfx9},
    {"gfx9-4-generic", Cdna3, Family::Gfx9, kGfx940 | Features{FnuzFloats}, 64 * kKiB, 512},
    {"gfx10-1-generic", Rdna1, Family::Gfx10, kRdna1, 64 * kKiB, 512},
    {"gfx10-3-generic", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx11-generic", Rdna3, Family::Gfx11, kRdna3 | Features{UserSGPRInit16Bug}, 64 * kKiB, 512},
    {"gfx12-generic", Rdna4, Family::Gfx12, kRdna4, 64 * kKiB, 512},
};

// The last one that is no newer, or else the oldest.
const Subtarget& nearest_to(std::string_view processor) {
  const auto version = [](std::string_view name) { return std::pair(name.size(), name); };
  const auto* after = std::ranges::upper_bound(kSubtargets, version(processor), {},
                                               [&](const Subtarget& one) { return version(one.name); });
  return after == kSubtargets ? *after : *std::prev(after);
}

}  // namespace

std::span<const Subtarget> emulated_subtargets() { return kSubtargets; }

const Subtarget* find_subtarget(std::string_view processor) {
  for (const std::span<const Subtarget> table :
       {emulated_subtargets(), std::span<const Subtarget>(kGenericSubtargets)}) {
    if (const auto found = std::ranges::find(table, processor, &Subtarget::name); found != table.end())
      return &*found;
  }
  return nullptr;
}

// Lists start with the oldest, which current compilers serve worst. gfx940 and gfx941 never shipped.
unsigned rank_as_default(std::string_view processor) {
  const Subtarget* subtarget = find_subtarget(processor);
  if (subtarget == nullptr) return 4;
  if (subtarget->family == Family::Gfx9 && !subtarget->has(ForceStoreSC0SC1)) return 0;
  return subtarget->generation == Rdna2 ? 1 : subtarget->generation == Rdna3 ? 2 : 3;
}

const Subtarget& subtarget_of(const Target& target) {
  if (const Subtarget* found = find_subtarget(target.processor)) return *found;
  throw Unsupported(
      "the emulator does not run {}; the nearest target that it runs is {}, and `lanediff doctor` lists all",
      target.processor, nearest_to(target.processor).name);
}

bool has_feature(const Target& target, Feature feature) {
  if (const Subtarget* found = find_subtarget(target.processor)) return found->has(feature);
  const unsigned major = llvm::AMDGPU::getIsaVersion(target.processor).Major;
  return (major >= 12 ? kRdna4 : major == 8 ? kGcn3 : Features{}).has_all({feature});
}

}  // namespace lanediff
