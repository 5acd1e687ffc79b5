// The hazards that depend on values: offsets that hardware cannot add.

#include "checks/checkers.h"
#include "checks/hazard/path_rules.h"

namespace lanediff {
namespace {

constexpr Rule kSwizzle =
    hazard::named("scratch-offset-carry", "FlatScratchSVSSwizzleBug",
                  "the vector and the scalar offset of a scratch access carry out of their low two bits");
constexpr Rule kNegativeScalar = hazard::named("scalar-negative-offset", "isSOffsetLegalWithImmOffset",
                                               "a scalar memory instruction has a negative offset");

class OffsetChecker final : public Observer {
 public:
  OffsetChecker(const Dispatch& dispatch, Alarms& alarms)
      : subtarget_(dispatch.subtarget()), alarms_(alarms) {}

  bool watches_space(Access::Space) const override { return false; }
  bool watches_block(const DecodedBlock& block) const override {
    const Instruction& access = block.last();
    return (access.format == Format::Smem && access.addressing.offset < 0 && access.opcode != nullptr) ||
           (access.format == Format::Scratch && subtarget_.has(Feature::FlatScratchSVSSwizzleBug));
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    block.last().format == Format::Smem ? check_scalar(wave, block.last())
                                        : check_swizzle(wave, block.last());
  }

 private:
  // An SGPR may make up for the immediate offset, but on RDNA 3 not through a buffer resource.
  void check_scalar(const Wave& wave, const Instruction& access) const {
    const MemoryOperation& operation = access.opcode->memory;
    const i64 unit = operation.variant == MemoryOperation::Variant::ScalarScratch ? 64 : 1;
    const i64 sum = unit * static_cast<u32>(access.sources[kScalarOffset].uniform(wave.registers)) +
                    access.addressing.offset;
    if (sum >= 0 && !(operation.through_resource && subtarget_.has(Feature::GFX11Insts))) return;
    alarms_.raise(
        {.rule = &kNegativeScalar,
         .site = wave.site(access),
         .message = fmt::format("{}, {}", kNegativeScalar.summary, sum < 0 ? sum : access.addressing.offset),
         .citation = cite(subtarget_, {"7.2.1", "8.2.1", "7.2.1", "8.1"}),
         .mend = "subtract it from the base first"});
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
  Alarms& alarms_;
};

}  // namespace

Checker offset_checker() { return checker_of<OffsetChecker>({&kSwizzle, &kNegativeScalar}); }

}  // namespace lanediff
