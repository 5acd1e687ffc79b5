#include "checks/testing.h"

namespace lanediff {
namespace {

// Two waves. v2 is the address in v1 of the same lane in the other wave, and v3 is 0 or 1 by wave.
bool is_suspect(const std::string& body) {
  const TestKernel kernel{.body = "v_xor_b32 v2, 0x100, v1\nv_lshrrev_b32 v3, 6, v0\n" + body,
                          .grid = {2, 1, 1},
                          .block = {128, 1, 1},
                          .lds = 512};
  return !rules_broken_by(kernel, FindingKind::Race).empty();
}

TEST(Race, StoreMeetsAnyOtherAccess) {
  EXPECT_TRUE(is_suspect("ds_write_b32 v1, v0\nds_read_b32 v4, v2"));
  EXPECT_TRUE(is_suspect("ds_read_b32 v4, v2\nds_write_b32 v1, v0"));
  EXPECT_TRUE(is_suspect("ds_write_b32 v1, v0\nds_write_b32 v2, v0"));
  EXPECT_TRUE(is_suspect("ds_add_u32 v1, v0\nds_read_b32 v4, v2"));
}

TEST(Race, BarrierKeepsThemApart) {
  EXPECT_FALSE(is_suspect("ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v4, v2"));
}

TEST(Race, LoadsOrAtomicsAloneDoNotClash) {
  EXPECT_FALSE(is_suspect("ds_read_b32 v4, v1\nds_read_b32 v5, v2"));
  EXPECT_FALSE(is_suspect("ds_add_u32 v1, v0\nds_add_u32 v2, v0"));
  EXPECT_FALSE(is_suspect("ds_read_b32 v4, v2\nds_cmpst_rtn_b32 v5, v1, v0, v0"));
}

TEST(Race, BytesOfOneDwordAreApart) {
  EXPECT_FALSE(is_suspect("ds_write_b8 v3, v0"));
  EXPECT_TRUE(is_suspect("ds_write_b16 v3, v0"));
}

TEST(Race, WhatLiesBetweenSignalAndWaitIsOnBothSides) {
  const auto with = [](const char* before, const char* between, const char* after) {
    return !rules_broken_by(
                {.body = fmt::format("v_xor_b32 v2, 0x80, v1\n{}\ns_wait_dscnt 0\ns_barrier_signal "
                                     "-1\n{}\ns_wait_dscnt 0\ns_barrier_wait -1\n{}",
                                     before, between, after),
                 .target = "gfx1201",
                 .lds = 512},
                FindingKind::Race)
                .empty();
  };
  const char* store = "ds_store_b32 v1, v0";
  const char* load = "ds_load_b32 v4, v2";
  EXPECT_FALSE(with(store, "", load));
  EXPECT_TRUE(with(store, load, ""));
  EXPECT_TRUE(with("", store, load));
}

TEST(Race, TellsThirtyTwoWavesApart) {
  const auto alarms_with_partner = [](unsigned distance) {
    const CheckedKernel kernel(
        {.body = fmt::format("ds_write_b32 v1, v0\nv_xor_b32 v2, {}, v1\nds_read_b32 v4, v2", 128 * distance),
         .target = "gfx1030",
         .block = {1024, 1, 1},
         .lds = 4096});
    std::vector<std::string> messages;
    for (const Alarm& alarm : kernel.alarms(FindingKind::Race)) messages.push_back(alarm.message);
    return messages;
  };
  EXPECT_THAT(alarms_with_partner(0), testing::IsEmpty());
  EXPECT_THAT(alarms_with_partner(16), testing::ElementsAre(testing::StartsWith("waves 0 and 16 meet")));
}

}  // namespace
}  // namespace lanediff
