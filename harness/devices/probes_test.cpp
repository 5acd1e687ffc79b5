#include "devices/probes.h"

#include <gmock/gmock.h>

#include "devices/dirtier.h"
#include "devices/own_kernel.h"
#include "emulator/run.h"

namespace lanediff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(OwnKernels, AskForNoHostcallBuffer) {
  const Target target = Target::parse("gfx90a");
  for (const auto& code : {CodeObject::parse(dirtier_for(target).code_object, "dirtier"),
                           build_own_kernel(make_probe_kernels(target).front().ir, target).code}) {
    EXPECT_THAT(*code->kernels().front().parameters,
                testing::Each(testing::Property(&KernelParameter::is_hidden, false)));
  }
}

// The first kernel with that instruction, and what the emulator makes of it.
struct Probed {
  Probed(const std::string& target_id, const std::string& mnemonic) {
    const Target target = Target::parse(target_id);
    for (const ProbeKernel& candidate : make_probe_kernels(target)) {
      start = 0;
      for (const Probe& probe : candidate.probes) {
        if (probe.instruction.starts_with(mnemonic + ' ')) {
          kernel = candidate;
          const LoadedKernel built = build_own_kernel(kernel.ir, target);
          const Program program(built.code);
          output = run_on_emulator(Dispatch(program, *built.kernel, kernel.launch), {}).buffers.front();
          return;
        }
        start += probe.slots.size() * candidate.launch.block[0] * sizeof(u32);
      }
    }
    throw std::logic_error("no probe has " + mnemonic);
  }

  size_t at(unsigned slot, unsigned lane) const {
    return start + (slot * kernel.launch.block[0] + lane) * sizeof(u32);
  }
  u32 given(unsigned slot, unsigned lane) const {
    return load<u32>(&kernel.launch.buffers[0].initial[at(slot, lane)]);
  }
  std::vector<std::string> differences_with(unsigned lane, u32 result) const {
    Bytes real = output;
    store(&real[at(0, lane)], result);
    return differing_probes(kernel, output, real);
  }

  ProbeKernel kernel;
  Bytes output;
  size_t start = 0;
};

TEST(Probes, RunTheInstructionOnOperandsOfItsOwnAndNameADifference) {
  const Probed sub("gfx900", "v_sub_u32_e32");
  constexpr unsigned kExecLow = 5;
  for (const unsigned lane : LanesOf(sub.given(kExecLow, 0)))
    EXPECT_EQ(load<u32>(&sub.output[sub.at(0, lane)]), sub.given(1, lane) - sub.given(2, lane));
  EXPECT_THAT(differing_probes(sub.kernel, sub.output, sub.output), IsEmpty());
  EXPECT_THAT(sub.differences_with(7, load<u32>(&sub.output[sub.at(0, 7)]) + 1),
              ElementsAre(HasSubstr("v_sub_u32_e32 v40, v72, v104\n  lane 7, v40")));
}

TEST(Probes, GiveEachOperationOfADualIssueItsOwnOperands) {
  const Probed dual("gfx1100", "v_dual_fmac_f32 v40, s40, v104 :: v_dual_add_nc_u32");
  constexpr unsigned kScalar = 1, kSum = 3, kAddend = 4, kExecLow = 7;
  ASSERT_NE(dual.given(kExecLow, 0), 0);
  for (const unsigned lane : LanesOf(dual.given(kExecLow, 0)))
    EXPECT_EQ(load<u32>(&dual.output[dual.at(kSum, lane)]),
              dual.given(kScalar, 0) + dual.given(kAddend, lane));
  EXPECT_THAT(dual.differences_with(31, 0x12345678), ElementsAre(HasSubstr("lane 31, v40")));
}

TEST(Probes, AllowAnApproximationItsLastPlace) {
  const Probed rcp("gfx900", "v_rcp_f32_e32");
  unsigned lane = 0;
  while (!std::isnormal(load<float>(&rcp.output[rcp.at(0, lane)]))) ++lane;
  const auto result = load<u32>(&rcp.output[rcp.at(0, lane)]);
  EXPECT_THAT(rcp.differences_with(lane, result + 1), IsEmpty());
  EXPECT_THAT(rcp.differences_with(lane, result + 1000), ElementsAre(HasSubstr("v_rcp_f32")));
}

}  // namespace
}  // namespace lanediff
