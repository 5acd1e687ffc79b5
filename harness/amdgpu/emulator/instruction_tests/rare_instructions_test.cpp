#include <gmock/gmock.h>

#include <random>

#include "emulator/instruction_tests/register_trials.h"
#include "emulator/instruction_tests/tested_opcodes.h"

namespace lanediff {
namespace {

using oracle::TestedOpcodes;
using testing::HasSubstr;

const TestedOpcodes kTested({"v_permlane16_swap_b32", "v_permlane32_swap_b32", "ds_read_b*_tr_b*",
                             "v_screen_partition_4se_b32"});

// Random registers, which the test then changes in `after` as the code should.
RegisterTrial on_random_registers(const std::string& code) {
  RegisterTrial trial{code};
  std::mt19937 random(code.size());
  for (u32& word : trial.before.words) word = random();
  trial.after = trial.before;
  return trial;
}

// From v[64:65] and v[66:67] to v[96:97].
RegisterTrial on_pairs(const std::string& code, u64 a, u64 b, u64 result) {
  RegisterTrial trial{code};
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    for (RegisterImage* image : {&trial.before, &trial.after}) {
      image->set(64, lane, 0, 64, a);
      image->set(66, lane, 0, 64, b);
    }
    trial.after.set(96, lane, 0, 64, result);
  }
  return trial;
}

TEST(RowSwap, TradesTheSourcesLowerRowsForTheDestinationsUpperOnes) {
  RegisterTrial by_16 = on_random_registers("s_mov_b32 exec_lo, 0\nv_permlane16_swap_b32 v64, v65");
  RegisterTrial by_32 = on_random_registers("v_permlane32_swap_b32 v64, v65");
  for (unsigned i = 0; i < 16; ++i) std::swap(by_16.after.at(65, 32 + i), by_16.after.at(64, 48 + i));
  for (unsigned i = 0; i < 32; ++i) std::swap(by_32.after.at(65, i), by_32.after.at(64, 32 + i));
  expect_trials("gfx950", {by_16, by_32});
  EXPECT_THAT(refusal_of("gfx950", "s_mov_b32 exec_lo, 0\nv_permlane32_swap_b32 v64, v65"),
              HasSubstr("partner"));
}

// Each 16 lanes point along the rows of a matrix of 16 columns.
TEST(TransposedLoad, GivesEachLaneAColumn) {
  std::vector<RegisterTrial> trials;
  for (const auto& [width, dwords] : {std::pair{4U, 2U}, {6U, 3U}, {8U, 2U}, {16U, 2U}}) {
    RegisterTrial trial = on_random_registers(fmt::format(
        "v_lshlrev_b32 v8, 4, v0\nds_write_b128 v8, v[64:67] offset:32\nds_read_b{}_tr_b{} {}, v8 offset:32",
        32 * dwords, width, vgprs(96, dwords)));
    const unsigned items = 32 * dwords / width;
    const unsigned lanes_per_row = 16 / items;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      for (unsigned item = 0; item < items; ++item) {
        const unsigned column = lane % lanes_per_row * items + item;
        trial.after.set(96, lane / 16 * 16 + column, lane % 16 / lanes_per_row, width,
                        trial.before.get(64, lane, item, width));
      }
    }
    trials.push_back(trial);
  }
  expect_trials("gfx950", trials);
  EXPECT_THAT(refusal_of("gfx950", "s_mov_b32 exec_lo, 0\nds_read_b64_tr_b8 v[96:97], v64"),
              HasSubstr("all lanes"));
}

TEST(WideMultiplyAdd, SaturatesWithClamp) {
  const std::string unsigned_form = "v_mad_u64_u32 v[96:97], vcc, v64, v65, v[66:67] clamp";
  const std::string signed_form = "v_mad_i64_i32 v[96:97], vcc, v64, v65, v[66:67] clamp";
  constexpr u64 kTop = u64{1} << 63;
  constexpr u64 kThreeTimesFive = 0x3'00000005, kThreeTimesMinusOne = 0x3'ffffffff;
  expect_trials("gfx900", {on_pairs(unsigned_form, kThreeTimesFive, kTop, kTop + 15),
                           on_pairs(unsigned_form, kThreeTimesFive, ~u64{7}, ~u64{0}),
                           on_pairs(signed_form, kThreeTimesMinusOne, 1, ~u64{1}),
                           on_pairs(signed_form, kThreeTimesFive, kTop - 2, kTop - 1),
                           on_pairs(signed_form, kThreeTimesMinusOne, kTop + 1, kTop)});
}

TEST(ScreenPartition, MatchesTheManualsTable) {
  // Its entries 0 to 31 and 224 to 255 (Vega 7nm, section 12.8), as hexadecimal digits.
  const std::string digits =
      "137f5fff7ffffffff26efafffbffffff"
      "ff6fff7fffffbf239ff9fffbffff9df1";
  RegisterTrial trial{"v_screen_partition_4se_b32 v96, v64"};
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    trial.before.at(64, lane) = trial.after.at(64, lane) = 0x500 + (lane < 32 ? lane : 192 + lane);
    trial.after.at(96, lane) = std::stoi(digits.substr(lane, 1), nullptr, 16);
  }
  expect_trials("gfx900", {trial});
}

}  // namespace
}  // namespace lanediff
