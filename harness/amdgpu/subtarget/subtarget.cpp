#include "subtarget/subtarget.h"

#include "support/error.h"
#include "support/llvm_processors.h"

namespace lanediff {
namespace {

using enum Feature;
using enum Generation;

constexpr Features kGfx9{GFX9Insts, DPPBroadcasts, VGPRIndexMode, SupportsXNACK, NegativeScratchOffsetBug};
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

constexpr Features kGfx10{GFX9Insts,
                          GFX10Insts,
                          Dot10Insts,
                          Wave32,
                          SupportsWGP,
                          Vscnt,
                          PartialVCCWritesUpdateVCCZ,
                          NoDataDepHazard,
                          GlobalAtomicsObeyMode,
                          WaveIndexInWorkgroupInfo};
constexpr Features kRdna2 = kGfx10 | Features{FPAtomicToDenormModeHazard};
constexpr Features kGfx11 = kGfx10 | Features{GFX11Insts, PermLane64, PackedTID, ArchitectedFlatScratch};
constexpr Features kRdna3 =
    kGfx11 | Features{VcmpxPermlaneHazard, VALUTransUseHazard, VALUPartialForwardingHazard,
                      VALUMaskWriteHazard, MADIntraFwdBug,     FlatScratchSVSSwizzleBug,
                      DOTOpSelHazard};

constexpr u32 kKiB = 1024;

constexpr Subtarget kSubtargets[]{
    {"gfx900", Vega, Family::Gfx9, kGfx9},
    {"gfx902", Vega, Family::Gfx9, kGfx9},
    {"gfx906", Vega7nm, Family::Gfx9, kVega7nm},
    {"gfx908", Cdna1, Family::Gfx9, kCdna1},
    {"gfx90a", Cdna2, Family::Gfx9, kCdna2, 64 * kKiB, 512},
    {"gfx942", Cdna3, Family::Gfx9, kGfx940 | Features{XF32Insts, CvtFP8VOP1Bug}, 64 * kKiB, 512},
    {"gfx950", Cdna4, Family::Gfx9, kGfx940 | Features{GFX950Insts}, 160 * kKiB, 512},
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
};

// Each has the instructions that all its members have, and the bugs of any.
constexpr Subtarget kGenericSubtargets[]{
    {"gfx9-generic", Vega, Family::Gfx9, kGfx9},
    {"gfx9-4-generic", Cdna3, Family::Gfx9, kGfx940, 64 * kKiB, 512},
    {"gfx10-3-generic", Rdna2, Family::Gfx10, kRdna2, 64 * kKiB, 512},
    {"gfx11-generic", Rdna3, Family::Gfx11, kRdna3 | Features{UserSGPRInit16Bug}, 64 * kKiB, 512},
};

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

const Subtarget& subtarget_of(const Target& target) {
  if (const Subtarget* found = find_subtarget(target.processor)) return *found;
  throw Unsupported("the emulator does not run {}; `lanediff doctor` lists its targets", target.processor);
}

bool has_feature(const Target& target, Feature feature) {
  if (const Subtarget* found = find_subtarget(target.processor)) return found->has(feature);
  const unsigned major = llvm::AMDGPU::getIsaVersion(target.processor).Major;
  return (major >= 11 ? kGfx11 : major == 10 ? kGfx10 : major == 9 ? kGfx9 : Features{}).has_all({feature});
}

}  // namespace lanediff
