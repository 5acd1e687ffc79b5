#pragma once

// All that lanediff knows about a processor. Other code asks for a feature wherever one fits.

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "case/target.h"
#include "support/bytes.h"

namespace lanediff {

// By LLVM's names, in AMDGPU.td and GCNSubtarget.
enum class Feature : u8 {
  // Each instruction set includes the one before it in its line: GFX9, GFX90A, GFX940, GFX950; and GFX9,
  // GFX10, GFX10_3, GFX11, GFX12. GCN 3 has none of them.
  GFX9Insts,
  GFX90AInsts,
  GFX940Insts,
  GFX950Insts,
  GFX10Insts,
  GFX10_3Insts,
  GFX11Insts,
  GFX12Insts,
  SALUFloatInsts,
  MAIInsts,
  Dot10Insts,
  XF32Insts,
  FP8ConversionInsts,
  DPPBroadcasts,
  PermLane64,
  // It runs waves of 32 too, and compilers choose those.
  Wave32,
  SupportsWGP,
  TgSplitSupport,
  SupportsXNACK,
  SupportsSRAMECC,
  PackedTID,
  ArchitectedFlatScratch,
  ArchitectedSGPRs,
  ForceStoreSC0SC1,
  UnalignedDSAccess,
  UnpackedD16VMem,
  LDSRequiresM0Init,
  KernargPreload,
  Vscnt,
  RequiresAlignedVGPRs,
  PartialVCCWritesUpdateVCCZ,

  NoDataDepHazard,
  VDecCoExecHazard,
  TransForwardingHazard,
  DstSelForwardingHazard,
  Shift64HighRegBug,
  FPAtomicToDenormModeHazard,
  VcmpxPermlaneHazard,
  VALUTransUseHazard,
  VALUPartialForwardingHazard,
  VALUMaskWriteHazard,
  MADIntraFwdBug,
  FlatScratchSVSSwizzleBug,
  NegativeScratchOffsetBug,
  MFMAInlineLiteralBug,
  CvtFP8VOP1Bug,
  DOTOpSelHazard,
  UserSGPRInit16Bug,
  VMEMtoScalarWriteHazard,
  SMEMtoVectorWriteHazard,
  VcmpxExecWARHazard,
  LdsBranchVmemWARHazard,
  InstFwdPrefetchBug,
  Offset3fBug,
  FlatSegmentOffsetBug,
  LdsMisalignedBug,
  NegativeUnalignedScratchOffsetBug,
  VALUReadSGPRHazard,
  WaitsBeforeSystemScopeStores,

  // LLVM has no name for these.
  GlobalAtomicsFlushF32,
  GlobalAtomicsObeyMode,
  WaveIndexInWorkgroupInfo,
  // fp8 and bf8 have no infinity and no negative zero.
  FnuzFloats,
};

class Features {
 public:
  constexpr Features(std::initializer_list<Feature> features = {}) {
    for (const Feature feature : features) bits_ |= __uint128_t{1} << static_cast<unsigned>(feature);
  }

  constexpr Features operator|(Features other) const {
    other.bits_ |= bits_;
    return other;
  }
  constexpr bool has_all(Features other) const { return (bits_ & other.bits_) == other.bits_; }
  constexpr bool has_any(Features other) const { return (bits_ & other.bits_) != 0; }
  auto operator<=>(const Features&) const = default;

 private:
  __uint128_t bits_ = 0;
};

// Each has a manual of its own. They have no order: RDNA 2 lacks much that CDNA 1 has.
enum class Generation : u8 {
  Gcn3,
  Vega,
  Vega7nm,
  Cdna1,
  Cdna2,
  Cdna3,
  Cdna4,
  Rdna1,
  Rdna2,
  Rdna3,
  Rdna35,
  Rdna4
};

// Picks the row in the tables of instruction formats, buffer resources and wait counters.
enum class Family : u8 { Gfx8, Gfx9, Gfx10, Gfx11, Gfx12 };

// For a parameter that may leave the choice to the processor.
constexpr unsigned kDefaultWaveSize = 0;

struct Subtarget {
  std::string_view name;
  Generation generation;
  Family family;
  Features features;
  u32 lds_bytes = 64 * 1024;
  // In each SIMD, for a wave of 64.
  unsigned simd_vgprs = 256;

  bool has(Feature feature) const { return features.has_all({feature}); }

  unsigned wave_size() const { return has(Feature::Wave32) ? 32 : 64; }
  unsigned wave_size_or_default(unsigned lanes) const {
    return lanes == kDefaultWaveSize ? wave_size() : lanes;
  }
  unsigned addressable_sgprs() const { return has(Feature::GFX10Insts) ? 106 : 102; }
  // RDNA gives each wave all of them. Before it the descriptor counts in eights, and hardware in sixteens.
  std::optional<unsigned> allocated_sgprs(unsigned granules) const {
    return has(Feature::GFX10Insts) ? std::nullopt : std::optional<unsigned>(align_up(8 * granules, 16));
  }
  // What a workgroup's LDS is rounded up to.
  u32 lds_granule() const {
    return has(Feature::GFX950Insts) ? 1280 : has(Feature::GFX10_3Insts) ? 1024 : 512;
  }
  // What the kernel descriptor counts in.
  unsigned vgpr_granule(unsigned lanes) const { return (has_unified_vgprs() ? 8 : 4) * 64 / lanes; }
  // VGPRs and AGPRs share one allocation, and memory instructions reach both.
  bool has_unified_vgprs() const { return has(Feature::GFX90AInsts); }
  // In a compute unit, or on RDNA in a workgroup processor.
  unsigned most_waves() const {
    if (has(Feature::SupportsWGP)) return has(Feature::GFX10_3Insts) ? 64 : 80;
    return has(Feature::GFX90AInsts) ? 32 : 40;
  }
};

// The processors that a row of some table holds for.
struct SubtargetPredicate {
  Features with;
  Features without;

  bool holds_for(const Subtarget& subtarget) const {
    return subtarget.features.has_all(with) && !subtarget.features.has_any(without);
  }
};

std::span<const Subtarget> emulated_subtargets();
// Null for a GPU that the emulator does not run.
const Subtarget* find_subtarget(std::string_view processor);
// Throws Unsupported for such a GPU, and names the nearest one that it runs.
const Subtarget& subtarget_of(const Target& target);

// Where a project or a program has code for several and none is asked for, the lowest is taken.
unsigned rank_as_default(std::string_view processor);

// Of a GPU that the emulator does not run, it knows only what the ISA version implies.
bool has_feature(const Target& target, Feature feature);
inline unsigned default_wave_size(const Target& target) {
  return has_feature(target, Feature::Wave32) ? 32 : 64;
}

}  // namespace lanediff
