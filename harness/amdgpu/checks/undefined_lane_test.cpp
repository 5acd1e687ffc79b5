#include "checks/testing.h"

namespace lanediff {
namespace {

bool is_suspect(const std::string& body, u32 work_items = 64) {
  // Only a value that gets somewhere counts.
  const TestKernel kernel{
      .body = body + (body.find(" v3, ") != std::string::npos ? "\nds_write_b32 v1, v3" : ""),
      .buffers = {std::vector<u32>(63)},
      .block = {work_items, 1, 1},
      .lds = 512,
      .scratch = 16};
  return !rules_broken_by(kernel, FindingKind::UndefinedLane).empty();
}

TEST(UndefinedLane, RegistersAreWrittenLaneByLane) {
  const std::string in_low_lanes = "s_mov_b64 exec, 0xff\nv_mov_b32 v2, 0\n";
  EXPECT_FALSE(is_suspect(in_low_lanes + "v_mov_b32 v3, v2"));
  EXPECT_TRUE(is_suspect(in_low_lanes + "s_mov_b64 exec, 0x1ff\nv_mov_b32 v3, v2"));
  EXPECT_FALSE(is_suspect(in_low_lanes + "v_readlane_b32 s30, v2, 7"));
  EXPECT_TRUE(is_suspect(in_low_lanes + "v_readlane_b32 s30, v2, 8"));
  EXPECT_FALSE(is_suspect("v_writelane_b32 v2, s24, 40\nv_readlane_b32 s30, v2, 40"));
}

TEST(UndefinedLane, LanesPastTheWorkgroupHaveNoId) {
  EXPECT_FALSE(is_suspect("v_mov_b32 v3, v0", 40));
  EXPECT_TRUE(is_suspect("s_mov_b64 exec, -1\nv_mov_b32 v1, 0\nv_mov_b32 v3, v0", 40));
}

TEST(UndefinedLane, LaterTripWithMoreLanesIsCheckedAgain) {
  EXPECT_TRUE(
      is_suspect("s_mov_b64 exec, 1\nv_mov_b32 v2, 0\ns_branch again\nagain: ds_write_b32 v1, v2\ns_lshl_b64 "
                 "exec, exec, 1\ns_cbranch_execnz again"));
}

TEST(UndefinedLane, ScalarsAndTheirFlags) {
  EXPECT_TRUE(is_suspect("s_mov_b32 s30, s31\nv_mov_b32 v3, s30"));
  EXPECT_TRUE(is_suspect("v_cndmask_b32 v3, v0, v1, vcc"));
  EXPECT_FALSE(is_suspect("v_cmp_eq_u32 vcc, 0, v0\nv_cndmask_b32 v3, v0, v1, vcc"));
  EXPECT_TRUE(is_suspect("v_cmp_eq_u32 vcc, 0, v2\ns_cbranch_vccz next\nnext:"));
  EXPECT_TRUE(is_suspect("s_cmp_eq_u32 s31, 0\ns_cbranch_scc0 next\nnext:"));
  EXPECT_TRUE(is_suspect("s_mov_b32 m0, s31"));
}

TEST(UndefinedLane, DeadResultsAreNoSuspicion) {
  EXPECT_FALSE(is_suspect("v_add_u32 v2, v2, v0"));
  EXPECT_FALSE(is_suspect("v_add_u32 v3, v2, v0\ns_branch next\nnext: v_mov_b32 v3, 0"));
  EXPECT_TRUE(is_suspect("v_add_u32 v4, v2, v0\ns_branch next\nnext: v_mov_b32 v3, v4"));
  EXPECT_TRUE(is_suspect("v_add_u32 v3, v2, v0\ns_mov_b64 exec, 1\nv_mov_b32 v3, 0\ns_mov_b64 exec, 3"));
}

TEST(UndefinedLane, UpperHalfOfAnAddendSparesTheLowerHalf) {
  const std::string sum = "v_mov_b32 v4, 0\nv_mad_u64_u32 v[6:7], vcc, v0, v0, v[4:5]\n";
  EXPECT_FALSE(is_suspect(sum + "v_mov_b32 v3, v6"));
  EXPECT_TRUE(is_suspect(sum + "v_mov_b32 v3, v7"));
  EXPECT_TRUE(is_suspect(sum + "v_cndmask_b32 v3, v0, v1, vcc"));
  EXPECT_TRUE(is_suspect("v_mov_b32 v4, 0\nv_mad_u64_u32 v[6:7], vcc, v5, v0, v[4:5]\nv_mov_b32 v3, v6"));
}

TEST(UndefinedLane, BlockThatWasCleanIsCheckedAgain) {
  EXPECT_TRUE(
      is_suspect("v_mov_b32 v2, 0\ns_mov_b32 s30, 3\ns_branch again\nagain: ds_write_b32 v1, v2\n"
                 "v_mov_b32 v2, v4\ns_sub_u32 s30, s30, 1\ns_cbranch_scc0 again"));
}

TEST(UndefinedLane, PartialWriteCountsAsARead) {
  EXPECT_TRUE(is_suspect("ds_write_b32 v1, v0\nds_read_u16_d16 v2, v1"));
  EXPECT_FALSE(is_suspect("ds_write_b32 v1, v0\nds_read_u16 v2, v1"));
}

TEST(UndefinedLane, MemoryIsWrittenByteByByte) {
  EXPECT_TRUE(is_suspect("ds_write_b16 v1, v0\nds_read_b32 v2, v1"));
  EXPECT_TRUE(is_suspect("ds_add_u32 v1, v0"));
  const std::string spill = "buffer_store_short v0, off, s[0:3], 0 offset:4\n";
  EXPECT_FALSE(is_suspect(spill + "buffer_load_ushort v2, off, s[0:3], 0 offset:4"));
  EXPECT_TRUE(is_suspect(spill + "buffer_load_dword v2, off, s[0:3], 0 offset:4"));
  EXPECT_TRUE(is_suspect("s_mov_b64 exec, 1\n" + spill +
                         "s_mov_b64 exec, 3\nbuffer_load_ushort v2, off, s[0:3], 0 offset:4"));
}

TEST(UndefinedLane, PaddingAfterABuffer) {
  EXPECT_FALSE(is_suspect("global_load_dword v2, v1, s[16:17]", 63));
  EXPECT_TRUE(is_suspect("global_load_dword v2, v1, s[16:17]", 64));
}

}  // namespace
}  // namespace lanediff
