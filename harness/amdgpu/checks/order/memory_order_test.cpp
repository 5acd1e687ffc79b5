#include "checks/order/memory_order.h"

#include "checks/testing.h"

namespace lanediff::order {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Names = std::vector<std::string>;

struct Sequences {
  const char* target;
  std::string release;
  std::string acquire;
  std::string coherent = "glc";
};

const std::string kVmWait = "s_waitcnt vmcnt(0)\n";
const std::string kVsWait = "s_waitcnt_vscnt null, 0\n";
const Sequences kGfx900{"gfx900", kVmWait, "buffer_wbinvl1_vol\n"};
const Sequences kGfx942{"gfx942", "buffer_wbl2 sc1\n" + kVmWait, "buffer_inv sc1\n", "sc1"};
const Sequences kGfx1030{"gfx1030", kVsWait, "buffer_gl1_inv\nbuffer_gl0_inv\n", "glc dlc"};
const Sequences kGfx1100{"gfx1100", kVsWait, kGfx1030.acquire};

const Sequences kGfx1201{"gfx1201", "s_wait_storecnt 0\n", "global_inv scope:SCOPE_DEV\n", "scope:SCOPE_DEV"};

const std::string kStore = "global_store_dword v1, v0, s[16:17]\n";
const std::string kLoad = "global_load_dword v2, v1, s[16:17] ";
const std::string kSetFlag = "global_atomic_add v1, v0, s[18:19]\n";
const std::string kWgpMode = ".amdhsa_workgroup_processor_mode 1";
const std::string kCuMode = ".amdhsa_workgroup_processor_mode 0";

// The findings and the suspects, where the first buffer is data and the second holds flags.
Names broken_by(TestKernel kernel, bool has_source = true) {
  kernel.buffers.assign(2, std::vector<u32>(128));
  const LoadedTestKernel loaded(kernel);
  SharingMap map(loaded.dispatch());
  EXPECT_TRUE(loaded.run({.make_observers = map.recorders()}).finished());
  const SourceOrder source{{std::vector(512, Sharing::Ordered), std::vector(512, Sharing::Polled)}};
  Alarms alarms;
  const Trace trace =
      trace_memory_order(loaded.dispatch(), {}, map.shared_pages(), has_source ? &source : nullptr, alarms)
          .front();
  Names names;
  for (const Alarm& alarm : alarms.all())
    names.push_back((alarm.weight == Alarm::Weight::Note ? "note " : "") + std::string(alarm.rule->name));
  for (const Suspect& suspect : trace.suspects)
    names.push_back((suspect.proof == Suspect::Proof::Use ? "" : "suspect ") +
                    std::string(suspect.conflict.rule->name));
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

// Workgroup 1 runs `early`, reads the flag, and goes on with `consumer`.
TestKernel handing_over(const Sequences& on, const std::string& producer, const std::string& consumer,
                        const std::string& early = "") {
  return {.body = fmt::format("s_cmp_eq_u32 s24, 0\ns_cbranch_scc0 1f\n{}\ns_endpgm\n1: {}\n"
                              "global_load_dword v3, v1, s[18:19] {}\ns_waitcnt vmcnt(0)\n{}",
                              producer, early, on.coherent, consumer),
          .target = on.target,
          .grid = {2, 1, 1},
          .block = {32, 1, 1}};
}

void expect_both_halves_to_be_needed(const Sequences& on) {
  SCOPED_TRACE(on.target);
  const std::string set_flag =
      on.target == kGfx1201.target ? "global_atomic_add v1, v0, s[18:19] scope:SCOPE_DEV\n" : kSetFlag;
  const std::string sends = kStore + on.release + set_flag;
  EXPECT_THAT(broken_by(handing_over(on, sends, on.acquire + kLoad)), IsEmpty());
  EXPECT_THAT(broken_by(handing_over(on, sends, kLoad + on.coherent)), IsEmpty());
  EXPECT_THAT(broken_by(handing_over(on, kStore + set_flag + on.release, on.acquire + kLoad)),
              ElementsAre("store-at-flag"));
  EXPECT_THAT(broken_by(handing_over(on, kStore + on.acquire + set_flag, on.acquire + kLoad)),
              ElementsAre("store-at-fence"));
  EXPECT_THAT(broken_by(handing_over(on, sends, kLoad, on.acquire)), ElementsAre("missing-invalidate"));
  EXPECT_THAT(broken_by(handing_over(on, kStore + on.release, on.acquire + kLoad)),
              ElementsAre("global-race"));
}

TEST(MemoryOrder, NeedsTheReleaseAndTheAcquire) {
  for (const Sequences& on : {kGfx900, kGfx942, kGfx1030, kGfx1100, kGfx1201})
    expect_both_halves_to_be_needed(on);
}

TEST(MemoryOrder, Rdna4FlagNeedsItsScope) {
  EXPECT_THAT(
      broken_by(handing_over(kGfx1201, kStore + kGfx1201.release + kSetFlag, kGfx1201.acquire + kLoad)),
      testing::Contains(testing::EndsWith("flag-not-written-back")));
}

TEST(MemoryOrder, StoreMustLeaveItsOwnL2) {
  const auto with = [](const std::string& producer) {
    return broken_by(handing_over(kGfx942, producer, kGfx942.acquire + kLoad));
  };
  EXPECT_THAT(with(kStore + kVmWait + kSetFlag), ElementsAre("missing-write-back"));
  EXPECT_THAT(with(kGfx942.release + kStore + kVmWait + kSetFlag), ElementsAre("missing-write-back"));
  EXPECT_THAT(with(kStore + kVmWait + "buffer_wbl2 sc1\n" + kSetFlag), ElementsAre("write-back-not-awaited"));
  EXPECT_THAT(with("global_store_dword v1, v0, s[16:17] sc1\n" + kVmWait + kSetFlag), IsEmpty());
  EXPECT_THAT(with(kStore + kGfx942.release + "global_store_dword v1, v0, s[18:19]\n"),
              ElementsAre("flag-not-written-back"));
}

TEST(MemoryOrder, EachCacheOfRdnaIsPassedOrInvalidated) {
  const auto with = [](const std::string& consumer) {
    return broken_by(handing_over(kGfx1030, kStore + kVsWait + kSetFlag, consumer));
  };
  EXPECT_THAT(with("buffer_gl0_inv\n" + kLoad), ElementsAre("missing-invalidate"));
  EXPECT_THAT(with("buffer_gl1_inv\n" + kLoad), ElementsAre("missing-invalidate"));
  EXPECT_THAT(with(kLoad + "glc"), ElementsAre("missing-invalidate"));
  EXPECT_THAT(with("buffer_gl1_inv\n" + kLoad + "glc"), IsEmpty());
  EXPECT_THAT(with("buffer_gl0_inv\nbuffer_gl1_inv\n" + kLoad), ElementsAre("note invalidate-order"));
}

TEST(MemoryOrder, WrongOrderOfInvalidationsCountsWhereAnotherWaveLoadsTheLine) {
  // The consumer's second wave loads the word after the message.
  TestKernel kernel = handing_over(kGfx1030, "v_cmpx_gt_u32 8, v0\n" + kStore + kVsWait + kSetFlag,
                                   "buffer_gl0_inv\nbuffer_gl1_inv\n" + kLoad,
                                   "v_mov_b32 v1, 4\nv_cmp_gt_u32 vcc_lo, 32, v0\ns_cbranch_vccz 2f\n" +
                                       kLoad + "offset:32\ns_endpgm\n2:");
  kernel.block = {64, 1, 1};
  EXPECT_THAT(broken_by(kernel), ElementsAre("invalidate-order"));
}

TEST(MemoryOrder, WithNoSourceALineIsStaleOnlyIfItWasLoaded) {
  const std::string sends = "v_cmpx_gt_u32 vcc, 8, v0\n" + kStore + kVmWait + kSetFlag;
  const std::string neighbour = "v_mov_b32 v4, 40\nglobal_load_dword v5, v4, s[16:17]\n";
  EXPECT_THAT(broken_by(handing_over(kGfx900, sends, kLoad), false), IsEmpty());
  EXPECT_THAT(broken_by(handing_over(kGfx900, sends, kLoad, neighbour), false),
              ElementsAre("suspect missing-invalidate"));
  EXPECT_THAT(broken_by(handing_over(kGfx900, sends, kGfx900.acquire + kLoad, neighbour), false), IsEmpty());
}

TEST(MemoryOrder, ScalarCacheIgnoresVectorStores) {
  const auto with = [](const std::string& between) {
    return broken_by({.body = kStore + between + "s_load_dword s30, s[16:17], 4\n",
                      .target = "gfx900",
                      .block = {32, 1, 1}});
  };
  EXPECT_THAT(with(kVmWait), ElementsAre("stale-scalar-cache"));
  EXPECT_THAT(with("s_dcache_inv\n"), ElementsAre("stale-scalar-cache"));
  EXPECT_THAT(with(kVmWait + "s_dcache_inv\n"), IsEmpty());
}

TEST(MemoryOrder, OneWaveReleasesForItsWorkgroupOnlyOnGfx9) {
  // All waves store, and after a barrier the first sets the flag. The consumers read the last wave's words.
  const auto with = [](const Sequences& on, const std::string& wait) {
    TestKernel kernel = handing_over(
        on,
        kStore + wait +
            "s_barrier\nv_readfirstlane_b32 s30, v0\ns_cmp_eq_u32 s30, 0\ns_cbranch_scc1 2f\ns_endpgm\n2:" +
            on.release + kSetFlag,
        on.acquire + "v_or_b32 v1, 0x180, v1\n" + kLoad, "v_and_b32 v1, 0x7f, v1");
    kernel.block = {128, 1, 1};
    if (on.release == kVsWait) kernel.directives = kCuMode;
    return broken_by(kernel);
  };
  EXPECT_THAT(with(kGfx900, ""), IsEmpty());
  EXPECT_THAT(with(kGfx942, ""), IsEmpty());
  EXPECT_THAT(with(kGfx1030, ""), ElementsAre("store-at-barrier"));
  EXPECT_THAT(with(kGfx1030, kVsWait), IsEmpty());
}

Names across_barrier(const char* target, const std::string& directives, const std::string& before,
                     const std::string& after) {
  return broken_by({.body = before + "s_barrier\nv_xor_b32 v1, 0x100, v1\n" + after,
                    .target = target,
                    .block = {128, 1, 1},
                    .directives = directives});
}

TEST(MemoryOrder, BarrierNeedsFencesWhereWavesAreApart) {
  const std::string load = "buffer_gl0_inv\n" + kLoad;
  EXPECT_THAT(across_barrier("gfx1100", kWgpMode, kStore + kVsWait, load), IsEmpty());
  EXPECT_THAT(across_barrier("gfx1100", kWgpMode, kStore + kVmWait, load), ElementsAre("store-at-barrier"));
  EXPECT_THAT(across_barrier("gfx1100", kWgpMode, kStore + kVsWait, kLoad),
              ElementsAre("missing-invalidate"));
  EXPECT_THAT(across_barrier("gfx1100", kWgpMode, kLoad + "\n", kStore),
              ElementsAre("suspect load-at-release"));
  EXPECT_THAT(across_barrier("gfx1100", kCuMode, kStore, kLoad), IsEmpty());
  EXPECT_THAT(across_barrier("gfx90a", ".amdhsa_tg_split 1", kStore, kGfx900.acquire + kLoad),
              ElementsAre("store-at-barrier"));
  EXPECT_THAT(across_barrier("gfx90a", "", kStore, kLoad), IsEmpty());
}

TEST(MemoryOrder, FlagMayLieInLds) {
  const auto with = [](const std::string& wait) {
    return broken_by(
        {.body =
             "v_and_b32 v1, 0x7f, v1\nv_cmp_gt_u32 vcc_lo, 32, v0\ns_cbranch_vccz 1f\n" + kStore + wait +
             "ds_write_b32 v1, v0\ns_endpgm\n1: ds_read_b32 v3, v1\ns_waitcnt lgkmcnt(0)\nbuffer_gl0_inv\n" +
             kLoad,
         .target = "gfx1030",
         .lds = 128,
         .directives = kWgpMode});
  };
  EXPECT_THAT(with(""), ElementsAre("store-at-flag"));
  EXPECT_THAT(with(kVsWait), IsEmpty());
}

bool shares(const std::string& body, unsigned threads) {
  const LoadedTestKernel loaded({.body = body,
                                 .target = "gfx900",
                                 .buffers = {std::vector<u32>(2048)},
                                 .grid = {16, 1, 1},
                                 .block = {64, 1, 1}});
  SharingMap map(loaded.dispatch());
  EXPECT_TRUE(loaded.run({.make_observers = map.recorders(), .threads = threads}).finished());
  return !map.shared_pages().shared.empty();
}

TEST(SharingMap, RefinesToBytes) {
  const LoadedTestKernel loaded({.body = "s_mul_i32 s30, s24, 64\ns_add_u32 s30, s30, 1\nv_add_u32 v1, s30, "
                                         "v0\nglobal_store_byte v1, v0, s[16:17]",
                                 .target = "gfx900",
                                 .buffers = {std::vector<u32>(64)},
                                 .grid = {2, 1, 1},
                                 .block = {64, 1, 1}});
  SharingMap map(loaded.dispatch());
  loaded.run({.make_observers = map.recorders()});
  EXPECT_TRUE(map.shared_pages().is_rough);
  map.refine();
  loaded.run({.make_observers = map.recorders()});
  EXPECT_THAT(map.shared_pages().shared, IsEmpty());
}

void expect_sharing_to_be_found(unsigned threads) {
  const std::string own = "v_lshl_add_u32 v1, s24, 8, v1\n";
  EXPECT_FALSE(shares(own + kLoad + "\n" + kStore, threads));
  EXPECT_FALSE(shares(kLoad + "\n" + own + "global_store_dword v1, v0, s[16:17] offset:256", threads));
  EXPECT_FALSE(shares("global_atomic_add v1, v0, s[16:17]", threads));
  EXPECT_TRUE(shares(own + kLoad + "offset:4\n" + kStore, threads));
  EXPECT_TRUE(shares(kStore, threads));
}

TEST(SharingMap, AsksForASecondRunOnlyWhereWavesMeet) {
  expect_sharing_to_be_found(1);
  expect_sharing_to_be_found(4);
}

}  // namespace
}  // namespace lanediff::order
