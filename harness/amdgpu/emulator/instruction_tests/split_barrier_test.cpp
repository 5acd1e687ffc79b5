// RDNA 4's barrier, at which a wave first signals and later waits (RDNA4, section 5.6).

#include <gtest/gtest.h>

#include "emulator/instruction_tests/tested_opcodes.h"
#include "emulator/testing.h"

namespace lanediff::oracle {
namespace {

constexpr u32 kItems = 192;
constexpr const char* kSignal = "s_barrier_signal -1\n";
constexpr const char* kSignalFirst = "s_barrier_signal_isfirst -1\n";
constexpr const char* kWait = "s_barrier_wait -1\n";
constexpr const char* kGetState = "s_get_barrier_state s30, -1\n";

const TestedCode kTested([](const Platform&) {
  return std::vector<std::string>{kSignal, kSignalFirst, kWait, kGetState};
});

class SplitBarrier : public testing::TestWithParam<Platform> {
 protected:
  static u32 waves() { return kItems / GetParam().lanes; }

  // `body` finds its wave's number in s31, and leaves its result in v2.
  static TestKernel kernel(const std::string& body) {
    return {.body = "s_bfe_u32 s31, ttmp8, 0x50019\nv_mov_b32 v2, 0\n" + body +
                    "\nglobal_store_b32 v1, v2, s[16:17]",
            .target = GetParam().target.id(),
            .buffers = {std::vector<u32>(kItems)},
            .block = {kItems, 1, 1},
            .lds = 4 * kItems,
            .wave_size = GetParam().lanes};
  }
};

// Three times over, each work-item takes a number from the next wave.
TEST_P(SplitBarrier, HoldsEachWaveUntilAllHaveSignalled) {
  const std::string round = fmt::format(
      "ds_store_b32 v1, v2\ns_wait_dscnt 0\n{0}v_mov_b32 v2, 0\n{1}ds_load_b32 v2, v3\ns_wait_dscnt "
      "0\n{0}{1}",
      kSignal, kWait);
  const std::string start = fmt::format(
      "v_mov_b32 v2, v0\nv_add_nc_u32 v3, {}, v1\nv_subrev_nc_u32 v4, {}, v3\nv_min_u32 v3, v3, v4\n",
      4 * GetParam().lanes, 4 * kItems);
  EXPECT_EQ(output_of(kernel(start + round + round + round)),
            for_each_index(kItems, [](u32 item) { return (item + 3 * GetParam().lanes) % kItems; }));
}

// Wave 0 signals only once wave 1 has left it a flag, which wave 1 does between its own two halves.
TEST_P(SplitBarrier, LetsAWaveGoOnAfterItsSignal) {
  const std::string body = fmt::format(
      "v_mov_b32 v3, 0\nds_store_b32 v3, v3\ns_wait_dscnt 0\n{0}{1}"
      "s_cmp_eq_u32 s31, 0\ns_cbranch_scc0 .Lsignal\n"
      ".Lspin:\nds_load_b32 v4, v3\ns_wait_dscnt 0\nv_readfirstlane_b32 s30, v4\ns_cmp_eq_u32 s30, "
      "0\ns_cbranch_scc1 .Lspin\n"
      ".Lsignal:\n{0}s_cmp_eq_u32 s31, 1\ns_cbranch_scc0 .Lwait\nv_mov_b32 v4, 7\nds_store_b32 v3, "
      "v4\ns_wait_dscnt 0\n"
      ".Lwait:\n{1}v_mov_b32 v2, 7",
      kSignal, kWait);
  EXPECT_EQ(output_of(kernel(body)), std::vector<u32>(kItems, 7));
}

TEST_P(SplitBarrier, TellsOneWaveInEachRoundThatItIsFirst) {
  std::string body;
  for (const unsigned round : {0, 1})
    body += fmt::format("{}s_wait_kmcnt 0\ns_cselect_b32 s30, {}, 0\nv_or_b32 v2, s30, v2\n{}", kSignalFirst,
                        1 << round, kWait);
  const std::vector<u32> output = output_of(kernel(body));
  for (const unsigned round : {0, 1})
    EXPECT_EQ(std::ranges::count_if(output, [=](u32 firsts) { return bit(firsts, round); }), GetParam().lanes)
        << round;
}

// Wave 0 reads the state until all the others have signalled.
TEST_P(SplitBarrier, CountsItsMembersAndTheirSignals) {
  const std::string body = fmt::format(
      "s_cmp_eq_u32 s31, 0\ns_cbranch_scc0 .Lsignal\n"
      ".Lspin:\n{}s_wait_kmcnt 0\ns_lshr_b32 s32, s30, 16\ns_cmp_lt_u32 s32, {}\ns_cbranch_scc1 "
      ".Lspin\nv_mov_b32 v2, s30\n"
      ".Lsignal:\n{}{}",
      kGetState, waves() - 1, kSignal, kWait);
  EXPECT_EQ(output_of(kernel(body)).front(), (waves() - 1) << 16 | waves() << 4 | 1);
}

TEST_P(SplitBarrier, DoesNotWaitForAWaveThatHasEnded) {
  const std::string body = fmt::format(
      "s_cmp_eq_u32 s31, 1\ns_cbranch_scc1 .Lleave\n{0}{1}{0}{1}v_mov_b32 v2, 7\n.Lleave:", kSignal, kWait);
  EXPECT_EQ(output_of(kernel(body)),
            for_each_index(kItems, [](u32 item) { return item / GetParam().lanes == 1 ? 0 : 7; }));
}

TEST_P(SplitBarrier, NeverEndsAWaitWithoutSignals) {
  EXPECT_FALSE(LoadedTestKernel(kernel(kWait)).run().finished());
}

INSTANTIATE_TEST_SUITE_P(Instructions, SplitBarrier, testing::ValuesIn(platforms_where(kRdna4)),
                         [](const auto& test) { return test.param.name(); });

}  // namespace
}  // namespace lanediff::oracle
