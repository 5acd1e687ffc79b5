#include "checks/testing.h"

namespace lanediff {
namespace {

// `wait` goes where the code has {}. With `too_weak` there the rule is broken, and with `enough` it is not.
struct Pair {
  const char* name;
  const char* code;
  const char* too_weak;
  const char* enough;
  const char* rule = "read-before-";
  const char* target = "gfx900";
  u32 work_items = 64;
};

#define GLOBAL(reg) "global_load_dword " reg ", v1, s[16:17]\n"
#define FLAT_ADDRESS "v_mov_b32 v8, s16\nv_mov_b32 v9, s17\n"
#define USE_V2 "{}\nv_mov_b32 v7, v2\n"

const Pair kPairs[] = {
    {"vector_load", GLOBAL("v2") USE_V2, "lgkmcnt(0)", "vmcnt(0)"},
    {"loads_return_in_order", GLOBAL("v2") GLOBAL("v3") USE_V2, "vmcnt(2)", "vmcnt(1)"},
    {"stores_count_in_order", GLOBAL("v2") "global_store_dword v1, v0, s[16:17]\n" USE_V2, "vmcnt(2)",
     "vmcnt(1)"},
    {"loads_with_no_lane_count",
     GLOBAL("v2") "s_mov_b64 exec, 0\n" GLOBAL("v3") "s_mov_b64 exec, -1\n" USE_V2, "vmcnt(2)", "vmcnt(1)"},
    {"high_bits_of_vmcnt", GLOBAL("v2") ".rept 20\n" GLOBAL("v3") ".endr\n" USE_V2, "vmcnt(21)", "vmcnt(20)"},
    {"cache_operations_do_not_count", GLOBAL("v2") "buffer_wbinvl1_vol\n" USE_V2, "vmcnt(1)", "vmcnt(0)"},
    {"scalar_loads_return_in_any_order",
     "s_load_dword s30, s[16:17], 0\ns_load_dword s31, s[16:17], 4\n{}\ns_mov_b32 s32, s30", "lgkmcnt(1)",
     "lgkmcnt(0)"},
    {"lds_returns_in_order", "ds_read_b32 v2, v1\nds_read_b32 v3, v1\n" USE_V2, "lgkmcnt(2)", "lgkmcnt(1)"},
    {"scalar_load_may_overtake_lds", "ds_read_b32 v2, v1\ns_load_dword s30, s[16:17], 0\n" USE_V2,
     "lgkmcnt(1)", "lgkmcnt(0)"},
    {"permute", "ds_bpermute_b32 v2, v1, v0\n" USE_V2, "vmcnt(0)", "lgkmcnt(0)"},
    {"clock", "s_memtime s[30:31]\n{}\ns_mov_b32 s32, s31", "vmcnt(0)", "lgkmcnt(0)"},
    {"flat_needs_lgkmcnt", FLAT_ADDRESS "flat_load_dword v2, v[8:9]\n" USE_V2, "vmcnt(0)",
     "vmcnt(0) lgkmcnt(0)"},
    {"flat_needs_vmcnt", FLAT_ADDRESS "flat_load_dword v2, v[8:9]\n" USE_V2, "lgkmcnt(0)",
     "vmcnt(0) lgkmcnt(0)"},
    {"flat_may_overtake", FLAT_ADDRESS GLOBAL("v2") "flat_load_dword v3, v[8:9]\n" USE_V2, "vmcnt(1)",
     "vmcnt(0)"},
    {"atomic_result", "global_atomic_add v2, v1, v0, s[16:17] glc\n" USE_V2, "vmcnt(1)", "vmcnt(0)"},
    {"branch_on_a_load", "s_load_dwordx2 vcc, s[16:17], 0\n{}\ns_cbranch_vccz over\nover:", "vmcnt(0)",
     "lgkmcnt(0)"},
    {"across_a_call",
     GLOBAL("v2") "s_call_b64 s[30:31], callee\ns_endpgm\ncallee:" USE_V2 "s_setpc_b64 s[30:31]", "vmcnt(1)",
     "vmcnt(0)"},
    {"round_a_loop",
     "s_mov_b32 s30, 0\nagain:" USE_V2 GLOBAL("v2") "s_xor_b32 s30, s30, 1\ns_cbranch_scc1 again", "vmcnt(1)",
     "vmcnt(0)"},
    {"overwritten_by_alu", GLOBAL("v2") "{}\nv_mov_b32 v2, 0", "vmcnt(1)", "vmcnt(0)", "write-before-"},
    {"overwritten_by_another_queue", GLOBAL("v2") "{}\nds_read_b32 v2, v1", "lgkmcnt(0)", "vmcnt(0)",
     "write-before-"},
    {"overwritten_by_a_scalar_load", "s_load_dword s30, s[16:17], 0\n{}\ns_load_dword s30, s[16:17], 4",
     "lgkmcnt(1)", "lgkmcnt(0)", "write-before-"},
    {"flat_overwritten_by_a_vector_load", FLAT_ADDRESS "flat_load_dword v2, v[8:9]\n{}\n" GLOBAL("v2"),
     "vmcnt(0)", "lgkmcnt(0)", "write-before-"},
    {"copy_to_lds", "s_mov_b32 m0, 0\ns_nop 0\nglobal_load_lds_dword v1, s[16:17]\n{}\nds_read_b32 v2, v1",
     "lgkmcnt(0)", "vmcnt(0)", "lds-before-copy", "gfx942"},
    {"store_at_a_barrier",
     "ds_write_b32 v1, v0\n{}\ns_barrier\ns_waitcnt lgkmcnt(0)\nv_xor_b32 v1, 0x100, v1\nds_read_b32 v2, v1",
     "vmcnt(0)", "lgkmcnt(0)", "lds-store-at-barrier", "gfx90a", 128},
    {"flat_store_at_a_barrier",
     "s_mov_b64 s[30:31], src_shared_base\nv_mov_b32 v8, v1\nv_mov_b32 v9, s31\nflat_store_dword v[8:9], "
     "v0\n{}\ns_barrier\nv_xor_b32 v1, 0x100, v1\nds_read_b32 v2, v1",
     "vmcnt(0)", "lgkmcnt(0)", "lds-store-at-barrier", "gfx90a", 128},
    {"count_in_a_register",
     "s_mov_b32 s30, 1\nds_read_b32 v2, v1\nds_read_b32 v3, v1\n{}\ns_mov_b32 s30, 0\nv_mov_b32 v7, v2",
     "_lgkmcnt s30, 1", "_lgkmcnt s30, 0", "read-before-", "gfx1030"},
};

// On RDNA 1 to 3, whose assemblers take the old names too.
const Pair kRdnaPairs[] = {
    {"fields", GLOBAL("v2") USE_V2, "expcnt(0) lgkmcnt(0)", "vmcnt(0)"},
    {"high_bits_of_vmcnt", GLOBAL("v2") ".rept 40\n" GLOBAL("v3") ".endr\n" USE_V2, "vmcnt(41)", "vmcnt(40)"},
    {"high_bits_of_lgkmcnt", "ds_read_b32 v2, v1\n.rept 40\nds_read_b32 v3, v1\n.endr\n" USE_V2,
     "lgkmcnt(41)", "lgkmcnt(40)"},
    {"stores_count_apart", GLOBAL("v2") "global_store_dword v1, v0, s[16:17]\n" USE_V2, "vmcnt(1)",
     "vmcnt(0)"},
    {"atomics_count_as_stores", GLOBAL("v2") "global_atomic_add v1, v0, s[16:17]\n" USE_V2, "vmcnt(1)",
     "vmcnt(0)"},
    {"returning_atomics_count_as_loads", GLOBAL("v2") "global_atomic_add v3, v1, v0, s[16:17] glc\n" USE_V2,
     "vmcnt(2)", "vmcnt(1)"},
    {"invalidations_do_not_count", GLOBAL("v2") "buffer_gl0_inv\n" USE_V2, "vmcnt(1)", "vmcnt(0)"},
    {"flat_keeps_its_place", FLAT_ADDRESS "flat_load_dword v2, v[8:9]\nflat_load_dword v3, v[8:9]\n" USE_V2,
     "vmcnt(1) lgkmcnt(2)", "vmcnt(1) lgkmcnt(1)"},
    {"flat_overwrites_flat", FLAT_ADDRESS "flat_load_dword v2, v[8:9]\n{}\nflat_load_dword v2, v[8:9]",
     "vmcnt(0)", "vmcnt(0) lgkmcnt(0)", "write-before-"},
    {"flat_overwrites_global", FLAT_ADDRESS GLOBAL("v2") "{}\nflat_load_dword v2, v[8:9]", "lgkmcnt(0)",
     "vmcnt(0)", "write-before-"},
    {"counter_by_name", GLOBAL("v2") USE_V2, "_vscnt null, 0", "_vmcnt null, 0"},
    {"store_at_a_barrier", "ds_write_b32 v1, v0\n{}\ns_barrier\nv_xor_b32 v1, 0x80, v1\nds_read_b32 v2, v1",
     "_vscnt null, 0", "lgkmcnt(0)", "lds-store-at-barrier"},
    {"flat_store_at_a_barrier",
     "s_mov_b64 s[30:31], src_shared_base\nv_mov_b32 v8, v1\nv_mov_b32 v9, s31\nflat_store_dword v[8:9], "
     "v0\n{}\ns_barrier\nv_xor_b32 v1, 0x80, v1\nds_read_b32 v2, v1",
     "_vscnt null, 0", "lgkmcnt(0)", "lds-store-at-barrier"},
};

const Pair kRdna3Pairs[] = {
    {"answer_to_a_message",
     "s_sendmsg_rtn_b64 s[30:31], sendmsg(MSG_RTN_GET_REALTIME)\n{}\ns_mov_b32 s32, s31", "vmcnt(0)",
     "lgkmcnt(0)"},
    {"second_of_a_dual_issue", GLOBAL("v2") "{}\nv_dual_mov_b32 v6, v0 :: v_dual_mov_b32 v7, v2", "vmcnt(1)",
     "vmcnt(0)"},
    {"other_half_in_the_alu", "global_load_d16_b16 v2, v1, s[16:17]\n{}\nv_mov_b16 v2.h, 0", "vmcnt(1)",
     "vmcnt(0)"},
    {"other_lanes", "s_mov_b32 exec_lo, 1\n" GLOBAL("v2") "s_mov_b32 exec_lo, 2\n{}\nv_mov_b32 v2, 0",
     "vmcnt(1)", "vmcnt(0)", "write-before-"},
};

#define FLAT(reg) "flat_load_dword " reg ", v[8:9]\n"

const Pair kGcn3Pairs[] = {
    {"flat_loads_outside_lds_return_in_order", FLAT_ADDRESS FLAT("v2") FLAT("v3") USE_V2, "vmcnt(2)",
     "vmcnt(1)"},
    {"flat_load_from_lds", "s_mov_b32 m0, -1\nv_mov_b32 v8, v1\nv_mov_b32 v9, 0x10000\n" FLAT("v2") USE_V2,
     "vmcnt(0)", "vmcnt(0) lgkmcnt(0)"},
    {"vmcnt_has_four_bits", FLAT_ADDRESS FLAT("v2") ".rept 14\n" FLAT("v3") ".endr\n" USE_V2, "vmcnt(15)",
     "vmcnt(14)"},
};

// Their waits are written in full.
const Pair kRdna4Pairs[] = {
    {"loads_count_in_order", GLOBAL("v2") GLOBAL("v3") USE_V2, "s_wait_loadcnt 2", "s_wait_loadcnt 1"},
    {"stores_count_apart", GLOBAL("v2") "global_store_b32 v1, v0, s[16:17]\n" USE_V2, "s_wait_storecnt 0",
     "s_wait_loadcnt 0"},
    {"loads_fill_registers_in_any_order", GLOBAL("v2") "{}\n" GLOBAL("v2"), "s_wait_loadcnt 1",
     "s_wait_loadcnt 0", "write-before-"},
    {"scalar_loads_count_apart", "s_load_b32 s30, s[16:17], 0\n{}\ns_mov_b32 s32, s30", "s_wait_dscnt 0",
     "s_wait_kmcnt 0"},
    {"scalar_load_does_not_disturb_lds",
     "ds_load_b32 v2, v1\ns_load_b32 s30, s[16:17], 0\nds_load_b32 v3, v1\n" USE_V2, "s_wait_dscnt 2",
     "s_wait_dscnt 1"},
    {"two_counters_in_one_wait", FLAT_ADDRESS FLAT("v2") USE_V2, "s_wait_storecnt_dscnt 0",
     "s_wait_loadcnt_dscnt 0"},
    {"fields_of_two_counters", GLOBAL("v2") USE_V2, "s_wait_loadcnt_dscnt 0x100", "s_wait_loadcnt_dscnt 0x1"},
    {"store_at_a_signal",
     "ds_store_b32 v1, v0\n{}\ns_barrier_signal -1\ns_wait_dscnt 0\ns_barrier_wait -1\nv_xor_b32 v1, 0x80, "
     "v1\nds_load_b32 v2, v1",
     "s_wait_storecnt 0", "s_wait_dscnt 0", "lds-store-at-barrier"},
};

std::vector<Pair> on(const char* target, std::span<const Pair> pairs) {
  std::vector<Pair> moved(pairs.begin(), pairs.end());
  for (Pair& pair : moved) pair.target = target;
  return moved;
}

std::vector<std::string> broken_by(const std::string& body, const char* target = "gfx900",
                                   u32 work_items = 64) {
  return rules_broken_by({.body = body, .target = target, .block = {work_items, 1, 1}, .lds = 512},
                         FindingKind::MissingWait);
}

class MissingWait : public testing::TestWithParam<Pair> {};

TEST_P(MissingWait, IsTheDifferenceBetweenTwoWaits) {
  const Pair& pair = GetParam();
  const auto with = [&](const std::string& wait) {
    return broken_by(fmt::format(fmt::runtime(pair.code), (wait[0] == '_'           ? "s_waitcnt"
                                                           : wait.starts_with("s_") ? ""
                                                                                    : "s_waitcnt ") +
                                                              wait),
                     pair.target, pair.work_items);
  };
  EXPECT_THAT(with(pair.too_weak), testing::ElementsAre(testing::StartsWith(pair.rule)));
  EXPECT_THAT(with(pair.enough), testing::IsEmpty());
}

std::string name_of(const testing::TestParamInfo<Pair>& pair) { return pair.param.name; }

INSTANTIATE_TEST_SUITE_P(, MissingWait, testing::ValuesIn(kPairs), name_of);
INSTANTIATE_TEST_SUITE_P(Rdna2, MissingWait, testing::ValuesIn(on("gfx1030", kRdnaPairs)), name_of);
INSTANTIATE_TEST_SUITE_P(Rdna3, MissingWait, testing::ValuesIn(on("gfx1100", kRdnaPairs)), name_of);
INSTANTIATE_TEST_SUITE_P(Rdna3Alone, MissingWait, testing::ValuesIn(on("gfx1100", kRdna3Pairs)), name_of);
INSTANTIATE_TEST_SUITE_P(Rdna1, MissingWait, testing::ValuesIn(on("gfx1010", kRdnaPairs)), name_of);
INSTANTIATE_TEST_SUITE_P(Rdna4, MissingWait, testing::ValuesIn(on("gfx1201", kRdna4Pairs)), name_of);
INSTANTIATE_TEST_SUITE_P(Gcn3, MissingWait, testing::ValuesIn(on("gfx803", kGcn3Pairs)), name_of);

TEST(MissingWaitRule, NamesTheKindOfLoad) {
  EXPECT_THAT(broken_by(GLOBAL("v2") "ds_read_b32 v3, v1\ns_load_dword s30, s[16:17], 0\nv_mov_b32 v7, "
                                     "v2\nv_mov_b32 v3, 0\nv_mov_b32 v7, s30"),
              testing::ElementsAre("read-before-vmem", "write-before-lds", "read-before-smem"));
}

TEST(MissingWaitRule, ThroughAnIndexIsOnlyANote) {
  const CheckedKernel kernel(
      {.body = GLOBAL("v4") "s_set_gpr_idx_on 2, gpr_idx(SRC0)\nv_mov_b32 v7, v2\ns_set_gpr_idx_off"});
  EXPECT_THAT(kernel.alarms(FindingKind::MissingWait),
              testing::ElementsAre(testing::Field(&Alarm::weight, Alarm::Weight::Note)));
}

TEST(NoWaitNeeded, LaterLoadOfTheSameQueueMayReuseTheRegister) {
  EXPECT_THAT(broken_by(GLOBAL("v2") GLOBAL("v2")), testing::IsEmpty());
  EXPECT_THAT(broken_by("ds_read_u16_d16 v2, v1\nds_read_u16_d16_hi v2, v1"), testing::IsEmpty());
}

TEST(NoWaitNeeded, StoreMayTakeTheOtherHalf) {
  const std::string load = "ds_load_u16_d16 v2, v1\n";
  EXPECT_THAT(broken_by(load + "ds_store_b16_d16_hi v1, v2", "gfx1100", 32), testing::IsEmpty());
  EXPECT_THAT(broken_by(load + "ds_store_b16 v1, v2", "gfx1100", 32),
              testing::ElementsAre("read-before-lds"));
}

TEST(NoWaitNeeded, WaitForIdleCoversEveryCounter) {
  EXPECT_THAT(broken_by(GLOBAL("v2") "ds_read_b32 v3, v1\ns_wait_idle\nv_add_f32 v4, v2, v3", "gfx1100"),
              testing::IsEmpty());
}

TEST(NoWaitNeeded, OtherLanesOfTheRegisterAreFree) {
  EXPECT_THAT(broken_by("s_mov_b64 exec, 1\n" GLOBAL("v2") "s_mov_b64 exec, 2\nv_mov_b32 v2, 0"),
              testing::IsEmpty());
}

TEST(NoWaitNeeded, FullCounterStallsTheWave) {
  const auto after = [](int loads) {
    return broken_by(
        fmt::format("ds_read_b32 v2, v1\n.rept {}\nds_read_b32 v3, v1\n.endr\nv_mov_b32 v7, v2", loads));
  };
  EXPECT_THAT(after(14), testing::SizeIs(1));
  EXPECT_THAT(after(15), testing::IsEmpty());
}

TEST(NoWaitNeeded, FullCounterStallsBehindAFlatLoad) {
  const auto after = [](int loads) {
    return broken_by(fmt::format(FLAT_ADDRESS FLAT("v2") ".rept {}\n" GLOBAL(
                                     "v3") ".endr\ns_waitcnt vmcnt(1) lgkmcnt(0)\nv_mov_b32 v7, v2",
                                 loads));
  };
  EXPECT_THAT(after(62), testing::SizeIs(1));
  EXPECT_THAT(after(63), testing::IsEmpty());
}

TEST(NoWaitNeeded, LdsThatNoCopyOrOtherWaveTouches) {
  EXPECT_THAT(
      broken_by("s_mov_b32 m0, 0\ns_nop 0\nglobal_load_lds_dword v1, s[16:17]\nds_read_b32 v2, v1 offset:256",
                "gfx942"),
      testing::IsEmpty());
  EXPECT_THAT(broken_by("ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v2, v1", "gfx900", 128),
              testing::IsEmpty());
}

}  // namespace
}  // namespace lanediff
