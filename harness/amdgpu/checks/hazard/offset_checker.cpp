// The hazards that depend on values: offsets that hardware cannot add, and addresses that LDS cannot serve.

#include "checks/checkers.h"
#include "checks/hazard/path_rules.h"

namespace lanediff {
namespace {

constexpr Rule kSwizzle =
    hazard::named("scratch-offset-carry", "FlatScratchSVSSwizzleBug",
                  "the vector and the scalar offset of a scratch access carry out of their low two bits");
constexpr Rule kNegativeScalar = hazard::named("scalar-negative-offset", "isSOffsetLegalWithImmOffset",
                                               "a scalar memory instruction has a negative offset");

// A source that promises more alignment than its pointer has does the same.
constexpr Rule kMisaligned{.name = "lds-misaligned",
                           .kind = FindingKind::Hazard,
                           .summary = "an access to LDS is not aligned to its size",
                           .source_fault = SourceFault::Ending,
                           .llvm_name = "allowsMisalignedMemoryAccessesImpl"};

class OffsetChecker final : public Observer {
 public:
  OffsetChecker(const Dispatch& dispatch, Alarms& alarms)
      : subtarget_(dispatch.subtarget()),
        splits_badly_(subtarget_.has(Feature::LdsMisalignedBug) && dispatch.is_wgp_mode()),
        alarms_(alarms) {}

  bool watches_space(Access::Space space) const override {
    return space == Access::Space::Lds && (splits_badly_ || !subtarget_.has(Feature::UnalignedDSAccess));
  }
  bool watches_block(const DecodedBlock& block) const override {
    const Instruction& access = block.last();
    return (access.format == Format::Smem && access.addressing.offset < 0) ||
           (access.format == Format::Scratch && subtarget_.has(Feature::FlatScratchSVSSwizzleBug));
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    block.last().format == Format::Smem ? check_scalar(wave, block.last())
                                        : check_swizzle(wave, block.last());
  }

  // RDNA 1 in WGP mode fails on several dwords, through flat too. GCN 3 fails on any size, but LLVM holds
  // flat to no more than a dword's alignment there.
  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    const bool is_by_dwords = !splits_badly_ && instruction.format != Format::Ds;
    const u32 low = std::bit_ceil(is_by_dwords ? std::min(access.bytes, 4U) : access.bytes) - 1;
    if ((access.survey->set_bits & low) == 0 || (splits_badly_ && access.bytes <= 4)) return;
    u64 lanes = 0;
    for (const unsigned lane : LanesOf(access.lanes))
      lanes |= (access.survey->offsets[lane] & low) != 0 ? lane_bit(lane) : 0;
    if (lanes == 0) return;
    alarms_.raise({.rule = &kMisaligned,
                   .site = wave.site(instruction),
                   .lanes = lanes,
                   .message = fmt::format("an access to LDS at {:#x} is not aligned to {} bytes",
                                          access.survey->offsets[std::countr_zero(lanes)], low + 1),
                   .citation = std::string(hazard::kOnlyInBackend),
                   .mend = "split it into aligned pieces"});
  }

 private:
  void check_scalar(const Wave& wave, const Instruction& access) const {
    const u32 added = access.sources[kScalarOffset].uniform(wave.registers);
    if (std::optional<Alarm> alarm = hazard::negative_scalar_offset(wave.site(access), added, subtarget_))
      alarms_.raise(std::move(*alarm));
  }

  // RDNA 3 finds the wrong dword if the low two bits carry when it adds a lane's offset to the wave's.
  void check_swizzle(const Wave& wave, const Instruction& access) const {
    if (!access.sources[kAddress] || !access.sources[kScalarBase]) return;
    const u32 shared = access.sources[kScalarBase].uniform(wave.registers) + access.addressing.offset;
    const Lanes& own = wave.registers.vector(access.sources[kAddress].reg);
    u64 lanes = 0;
    for (const unsigned lane : LanesOf(shared % 4 == 0 ? 0 : wave.registers.exec()))
      lanes |= own[lane] % 4 + shared % 4 >= 4 ? lane_bit(lane) : 0;
    if (lanes == 0) return;
    alarms_.raise({.rule = &kSwizzle,
                   .site = wave.site(access),
                   .reg = access.sources[kAddress].reg,
                   .lanes = lanes,
                   .message = std::string(kSwizzle.summary),
                   .citation = std::string(hazard::kOnlyInBackend),
                   .mend = "add the two in the VGPR first"});
  }

  const Subtarget& subtarget_;
  const bool splits_badly_;
  Alarms& alarms_;
};

}  // namespace

// An SGPR may make up for the immediate offset, but from RDNA 3 on not through a buffer resource.
std::optional<Alarm> hazard::negative_scalar_offset(const Site& site, u32 added, const Subtarget& subtarget) {
  const i32 offset = site.instruction->addressing.offset;
  const MemoryOperation& operation = site.instruction->opcode->memory;
  const i64 unit = operation.variant == MemoryOperation::Variant::ScalarScratch ? 64 : 1;
  const i64 sum = unit * added + offset;
  if (offset >= 0 || operation.kind == MemoryOperation::Kind::None ||
      (sum >= 0 && !(operation.through_resource && subtarget.has(Feature::GFX11Insts))))
    return std::nullopt;
  return Alarm{.rule = &kNegativeScalar,
               .site = site,
               .message = fmt::format("{}, {}", kNegativeScalar.summary, sum < 0 ? sum : offset),
               .citation = cite(subtarget, {"7.2.1", "8.2.1", "7.2.1", "8.1", "8.1.1"}),
               .mend = "subtract it from the base first"};
}

Checker offset_checker() { return checker_of<OffsetChecker>({&kSwizzle, &kNegativeScalar, &kMisaligned}); }

}  // namespace lanediff
