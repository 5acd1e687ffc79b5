#include "scan/scan.h"

#include "emulator/testing.h"

namespace lanediff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using Names = std::vector<std::string>;

const std::string kLoad = "global_load_dword v2, v1, s[16:17]\n";
const std::string kUse = "v_mov_b32 v7, v2\n";
const std::string kWait = "s_waitcnt vmcnt(0)\n";

Scan scan_of(const TestKernel& kernel) {
  const auto code = kernel.assemble();
  return scan_kernel({code, &code->kernels().at(0)}, {.ignored_rules = {"user-sgpr-count"}});
}

// The findings' rules, then the notes', then any obstacle.
Names outcome_of(const std::string& body, const std::string& target = "gfx900",
                 unsigned wave_size = kDefaultWaveSize) {
  const Scan scan = scan_of({.body = body, .target = target, .wave_size = wave_size});
  Names names;
  for (const Scan::Fault& fault : scan.faults) names.push_back(fault.finding.rule);
  for (const Finding& note : scan.notes) names.push_back("note " + note.rule);
  if (scan.obstacle) names.emplace_back("undecided");
  return names;
}

std::string address_of(const std::string& label) {
  return fmt::format("s_getpc_b64 s[40:41]\n9: s_add_u32 s40, s40, {0} - 9b\ns_addc_u32 s41, s41, 0\n",
                     label);
}

TEST(ScanWaits, OnePathIsEnough) {
  EXPECT_THAT(outcome_of(kLoad + "s_cbranch_scc0 1f\n" + kWait + "1:" + kUse),
              ElementsAre("read-before-vmem"));
  EXPECT_THAT(outcome_of(kLoad + "s_cbranch_scc0 1f\ns_nop 0\n1:" + kWait + kUse), IsEmpty());
}

TEST(ScanWaits, ThePathWithFewestLaterLoadsCounts) {
  const std::string start =
      kLoad +
      "s_cbranch_scc0 1f\nglobal_load_dword v3, v1, s[16:17]\n1: global_load_dword v4, v1, s[16:17]\n";
  EXPECT_THAT(outcome_of(start + "s_waitcnt vmcnt(2)\n" + kUse), ElementsAre("read-before-vmem"));
  EXPECT_THAT(outcome_of(start + "s_waitcnt vmcnt(1)\n" + kUse), IsEmpty());
}

TEST(ScanWaits, GoesRoundALoop) {
  EXPECT_THAT(outcome_of("1:" + kUse + kLoad + "s_cbranch_scc0 1b"), ElementsAre("read-before-vmem"));
}

TEST(ScanWaits, CodeThatNothingLeadsToIsNoPath) {
  EXPECT_THAT(outcome_of("s_endpgm\n" + kLoad + kUse), IsEmpty());
  EXPECT_THAT(outcome_of("s_trap 2\n" + kLoad + kUse), IsEmpty());
  EXPECT_THAT(outcome_of("s_trap 3\n" + kLoad + kUse), ElementsAre("read-before-vmem"));
}

TEST(ScanWaits, OtherLanesGiveANote) {
  const std::string start = "s_and_saveexec_b64 s[30:31], vcc\n" + kLoad;
  EXPECT_THAT(outcome_of(start + "s_xor_b64 exec, exec, s[30:31]\n" + kUse),
              ElementsAre("note read-before-vmem"));
  EXPECT_THAT(outcome_of(start + "s_mov_b64 exec, 0xf0\n" + kUse), ElementsAre("note read-before-vmem"));
  for (const char* change :
       {"s_or_b64 exec, exec, s[30:31]\n", "s_mov_b64 exec, s[30:31]\n", "s_mov_b64 exec, -1\n",
        "s_and_b64 exec, exec, vcc\n", "s_not_b64 exec, exec\ns_or_b64 exec, exec, s[30:31]\n"})
    EXPECT_THAT(outcome_of(fmt::format("{}{}{}", start, change, kUse)), ElementsAre("read-before-vmem"))
        << change;
  EXPECT_THAT(outcome_of(kLoad + "s_not_b32 exec_lo, exec_lo\n" + kUse, "gfx1100"),
              ElementsAre("read-before-vmem"));
}

TEST(ScanWaits, AnElseStaysWithinTheLanesOfALoadBeforeItsIf) {
  const std::string then = "s_and_saveexec_b64 s[30:31], vcc\ns_xor_b64 s[30:31], exec, s[30:31]\n";
  const std::string otherwise = "s_or_saveexec_b64 s[30:31], s[30:31]\ns_xor_b64 exec, exec, s[30:31]\n";
  EXPECT_THAT(outcome_of(kLoad + then + otherwise + kUse), ElementsAre("read-before-vmem"));
  EXPECT_THAT(outcome_of(then + kLoad + otherwise + kUse), ElementsAre("note read-before-vmem"));
}

TEST(ScanWaits, AddressesGiveANote) {
  EXPECT_THAT(outcome_of("ds_write_b32 v1, v0\ns_barrier"), ElementsAre("note lds-store-at-barrier"));
  EXPECT_THAT(outcome_of("ds_write_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_barrier"), IsEmpty());
}

TEST(ScanPath, BranchesThatContradictEachOtherGiveANote) {
  const auto with = [](const char* first, const char* second) {
    return outcome_of(fmt::format("{}\ns_cbranch_scc1 1f\n{}1: {}\ns_cbranch_scc1 2f\n{}2: {}", first, kLoad,
                                  second, kWait, kUse));
  };
  const Names note{"note read-before-vmem"};
  const Names finding{"read-before-vmem"};
  EXPECT_EQ(with("s_cmp_eq_u32 s24, 1", "s_cmp_eq_u32 s24, 1"), note);
  EXPECT_EQ(with("s_cmp_eq_u32 s24, 1", ""), note);
  EXPECT_EQ(with("s_bitcmp1_b32 s24, 0", "s_bitcmp1_b32 s24, 0"), note);
  EXPECT_EQ(with("s_bitcmp1_b32 s24, 0", "s_bitcmp1_b32 s24, 1"), finding);
  EXPECT_EQ(with("s_cmp_le_u32 s24, 2", "s_cmpk_eq_u32 s24, 2"), note);
  EXPECT_EQ(with("s_cmp_le_u32 s24, 2", "s_sub_u32 s25, s24, 1\ns_cmp_eq_u32 s25, 1"), note);
  EXPECT_EQ(with("s_cmp_lt_i32 s24, s16", "s_cmp_lt_i32 s24, s16"), note);
  EXPECT_EQ(with("s_cmp_eq_u32 s24, 1", "s_cmp_eq_u32 s24, 2"), finding);
  EXPECT_EQ(with("s_cmp_le_u32 s24, 2", "s_cmp_le_i32 s24, 2"), finding);
  EXPECT_EQ(with("s_cmp_le_u32 s24, 2", "s_sub_u32 s24, s24, 1\ns_cmp_eq_u32 s24, 2"), finding);
  EXPECT_EQ(with("s_cmp_eq_u32 s24, 1", "s_lshr_b32 s24, s24, 1\ns_cmp_eq_u32 s24, 1"), finding);
  EXPECT_EQ(with("s_cmp_lt_i32 s24, s16", "s_cmp_lt_u32 s24, s16"), finding);
  EXPECT_EQ(with("s_cmp_lt_i32 s24, s25", "s_mov_b32 s25, s16\ns_cmp_lt_i32 s24, s25"), finding);
}

TEST(ScanPath, OneConditionCannotGiveTwoAnswers) {
  const auto with = [](const char* branch, const std::string& first, const std::string& second) {
    return outcome_of(
        fmt::format("{1}\n{0} 1f\n{3}1: {2}\n{0} 2f\n{4}2: {5}", branch, first, second, kLoad, kWait, kUse));
  };
  const Names note{"note read-before-vmem"};
  const Names finding{"read-before-vmem"};
  const std::string mask = "s_and_b64 vcc, exec, s[24:25]";
  const std::string compare = "v_cmp_eq_u32 vcc, 3, v0";
  EXPECT_EQ(with("s_cbranch_vccz", compare, ""), note);
  EXPECT_EQ(with("s_cbranch_vccnz", mask, "s_mov_b64 vcc, 0\n" + mask), note);
  EXPECT_EQ(with("s_cbranch_vccz", compare, compare), note);
  EXPECT_EQ(with("s_cbranch_execz", "", ""), note);
  EXPECT_EQ(with("s_cbranch_scc0", "s_cmp_eq_u64 s[24:25], 0", "s_cmp_eq_u64 s[24:25], 0"), note);
  EXPECT_EQ(with("s_cbranch_vccz", compare, "s_not_b64 vcc, vcc"), finding);
  EXPECT_EQ(with("s_cbranch_vccz", compare, "v_not_b32 v0, v0\n" + compare), finding);
  EXPECT_EQ(with("s_cbranch_vccz", compare, "s_and_b64 exec, exec, s[24:25]\n" + compare), finding);
  EXPECT_EQ(with("s_cbranch_vccz", mask, "s_not_b32 s25, s25\n" + mask), finding);
  const std::string indexed = "s_set_gpr_idx_on s24, gpr_idx(DST)\nv_mov_b32 v4, 0\ns_set_gpr_idx_off\n";
  EXPECT_EQ(with("s_cbranch_vccz", "v_cmp_eq_u32 vcc, 3, v5", indexed + "v_cmp_eq_u32 vcc, 3, v5"), finding);
  EXPECT_EQ(with("s_cbranch_execz", "", "s_and_b64 exec, exec, s[24:25]"), finding);
}

TEST(ScanPath, AFlagCountsWhereAConstantDoesNot) {
  const std::string tail = "s_cmp_eq_u32 s30, 0\ns_cbranch_scc1 2f\n" + kWait + "2:" + kUse;
  const std::string start = "s_mov_b32 s30, 0\ns_cbranch_vccz 1f\n" + kLoad;
  EXPECT_THAT(outcome_of(start + "s_mov_b32 s30, 1\n1:" + tail), ElementsAre("note read-before-vmem"));
  EXPECT_THAT(outcome_of(start + "1:" + tail), ElementsAre("read-before-vmem"));
  EXPECT_THAT(outcome_of("s_mov_b32 s30, 1\n" + kLoad + tail), ElementsAre("read-before-vmem"));
}

TEST(ScanPath, BitsOfALoopsFirstCountGiveANote) {
  const auto with = [](const char* tested) {
    return outcome_of(
        fmt::format("s_mov_b32 s31, s24\n1: s_sub_u32 s24, s24, 1\n{}s_cmp_eq_u32 s24, 2\ns_cbranch_scc0 1b\n"
                    "s_and_b32 s32, {}, 1\ns_cbranch_scc0 2f\n{}2: {}",
                    kLoad, tested, kWait, kUse));
  };
  EXPECT_THAT(with("s31"), ElementsAre("note read-before-vmem"));
  EXPECT_THAT(with("s16"), ElementsAre("read-before-vmem"));
}

TEST(ScanPath, IsTheShortestThatBreaksTheRule) {
  const Scan scan = scan_of(
      {.body = kLoad + "s_cbranch_scc0 1f\n" + kWait +
               "s_branch 3f\n1: s_cbranch_vccz 2f\ns_nop 0\ns_nop 0\n2: s_cbranch_execz 4f\ns_nop 0\n3:" +
               kUse + "4:"});
  ASSERT_EQ(scan.faults.size(), 1);
  Names steps;
  for (const TraceStep& step : scan.faults[0].finding.trace)
    steps.push_back(fmt::format("{} {} {}", step.role, mnemonic_of(step.location.instruction), step.remark));
  EXPECT_THAT(steps,
              ElementsAre("first global_load_dword ", "via s_cbranch_scc0 taken", "via s_cbranch_vccz taken",
                          "via s_cbranch_execz not taken", "then v_mov_b32 "));
  EXPECT_THAT(scan.faults[0].finding.details.back().text, HasSubstr("4 instructions"));
}

TEST(ScanHazards, TheShorterOfTwoPaths) {
  const auto with = [](const char* nops) {
    return outcome_of(
        fmt::format("v_readfirstlane_b32 s16, v0\ns_cbranch_scc0 1f\ns_nop 7\n1: {}\n{}", nops, kLoad));
  };
  EXPECT_THAT(with("s_nop 2"), ElementsAre("sgpr-vmem"));
  EXPECT_THAT(with("s_nop 3"), IsEmpty());
}

TEST(ScanHazards, RulesWithALongMemory) {
  std::string diamonds;
  for (int i = 0; i < 40; ++i) diamonds += fmt::format("s_cbranch_scc0 1f\nv_mov_b32 v3, s{}\n1:", 2 * i);
  const std::string write = "s_mov_b32 s40, 1\n";
  EXPECT_THAT(outcome_of(diamonds + write + "v_mov_b32 v4, s40", "gfx1201"), ElementsAre("sgpr-read"));
  EXPECT_THAT(outcome_of(diamonds + write + "s_wait_alu 0xfffe\nv_mov_b32 v4, s40", "gfx1201"), IsEmpty());
}

TEST(ScanHazards, LongChainsOfSkippedAccessesAreDecided) {
  const auto chain = [](const std::string& access) {
    return ".rept 1500\ns_cbranch_execz 1f\n" + access + "v_nop\n1:\n.endr\n";
  };
  EXPECT_THAT(outcome_of(chain("global_store_dword v1, v0, s[16:17]\n"), "gfx1010"), IsEmpty());
  EXPECT_THAT(outcome_of(chain(kLoad) + kWait + kUse), IsEmpty());
  EXPECT_THAT(outcome_of(chain(kLoad) + kUse), testing::Contains("read-before-vmem"));
}

TEST(ScanHazards, NegativeOffsetIsSureOnlyWithoutARegister) {
  EXPECT_THAT(outcome_of("s_load_dword s30, s[16:17], -4"), ElementsAre("scalar-negative-offset"));
  EXPECT_THAT(outcome_of("s_load_dword s30, s[16:17], s24 offset:-4"),
              ElementsAre("note scalar-negative-offset"));
}

TEST(ScanClauses, CountOnlyWhereAFaultCanRestartThem) {
  const std::string clause = "s_load_dword s30, s[{0}], 0\ns_load_dwordx2 s[{0}], s[{0}], 8";
  const std::string of_a_buffer = fmt::format(fmt::runtime(clause), "16:17");
  EXPECT_THAT(outcome_of(of_a_buffer), ElementsAre("scalar-clause-overlap"));
  EXPECT_THAT(outcome_of(of_a_buffer, "gfx900:xnack-"), IsEmpty());
  const std::string of_arguments = "s_cbranch_scc0 1f\n{}\n1:" + fmt::format(fmt::runtime(clause), "4:5");
  EXPECT_THAT(outcome_of(fmt::format(fmt::runtime(of_arguments), "s_nop 0")), IsEmpty());
  EXPECT_THAT(outcome_of(fmt::format(fmt::runtime(of_arguments), "s_mov_b64 s[4:5], s[16:17]")),
              ElementsAre("scalar-clause-overlap"));
}

TEST(ScanFlow, FollowsALongBranch) {
  const std::string jump = kLoad + address_of("far") + "s_setpc_b64 s[40:41]\ns_endpgm\nfar:";
  EXPECT_THAT(outcome_of(jump + kUse), ElementsAre("read-before-vmem"));
  EXPECT_THAT(outcome_of(jump + kWait + kUse), IsEmpty());
}

TEST(ScanFlow, TakesTheHalfOfALongBranchThatItsSignPicks) {
  const auto to = [](const std::string& label) {
    return "s_getpc_b64 s[40:41]\n9: s_mov_b32 s42, " + label + R"( - 9b
        s_cmp_ge_i32 s42, 0
        s_cbranch_scc1 8f
        s_abs_i32 s42, s42
        s_sub_u32 s40, s40, s42
        s_subb_u32 s41, s41, 0
        s_setpc_b64 s[40:41]
        8: s_add_u32 s40, s40, s42
        s_addc_u32 s41, s41, 0
        s_setpc_b64 s[40:41]
        )";
  };
  EXPECT_THAT(outcome_of(to("far") + "near:" + kUse + "s_endpgm\nfar:" + kLoad + to("near")),
              ElementsAre("read-before-vmem"));
}

TEST(ScanFlow, ASubroutineReturnsToItsOwnCall) {
  const std::string call = "s_call_b64 s[30:31], callee\n";
  const std::string callee = "s_endpgm\ncallee: s_nop 0\ns_setpc_b64 s[30:31]";
  EXPECT_THAT(outcome_of(call + kUse + kLoad + call + kWait + kUse + callee), IsEmpty());
  EXPECT_THAT(outcome_of(kLoad + call + kUse + callee), ElementsAre("read-before-vmem"));
  const std::string half_waits = "s_endpgm\ncallee: s_waitcnt lgkmcnt(0)\ns_setpc_b64 s[30:31]";
  EXPECT_THAT(outcome_of(call + kUse + kLoad + call + kWait + kUse + half_waits), IsEmpty());
  EXPECT_THAT(outcome_of(call + "s_endpgm\ncallee: s_add_u32 s30, s30, 4\ns_setpc_b64 s[30:31]"),
              ElementsAre("undecided"));
}

TEST(ScanFlow, FindsACalleeThroughAChoiceAndASpill) {
  const std::string body = address_of("one") + "s_cbranch_scc0 1f\n" + address_of("two") + R"(1:
      v_writelane_b32 v9, s40, 0
      v_writelane_b32 v9, s41, 1
      s_mov_b64 s[40:41], 0
      v_readlane_b32 s42, v9, 0
      v_readlane_b32 s43, v9, 1
      s_swappc_b64 s[30:31], s[42:43]
      s_endpgm
      one: s_setpc_b64 s[30:31]
      two:)";
  EXPECT_THAT(outcome_of(body + kLoad + kUse + "s_setpc_b64 s[30:31]"), ElementsAre("read-before-vmem"));
}

TEST(ScanFlow, WhatItCannotFollowIsUndecided) {
  EXPECT_THAT(scan_of({.body = "s_setpc_b64 s[16:17]"}).obstacle, Optional(HasSubstr("only a run can tell")));
  EXPECT_THAT(outcome_of("s_swappc_b64 s[30:31], s[16:17]"), ElementsAre("undecided"));
  EXPECT_THAT(outcome_of(address_of("far") + "s_add_u32 s40, s40, s24\ns_setpc_b64 s[40:41]\nfar:"),
              ElementsAre("undecided"));
  EXPECT_THAT(outcome_of("s_cbranch_scc0 30000"), ElementsAre("undecided"));
  EXPECT_THAT(outcome_of(kLoad + kUse + "image_load v4, v[0:1], s[8:15] dmask:1"),
              ElementsAre("read-before-vmem", "undecided"));
}

}  // namespace
}  // namespace lanediff
