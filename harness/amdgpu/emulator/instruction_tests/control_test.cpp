#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "emulator/instruction_tests/operands.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

std::vector<Script> branches() {
  std::vector<Script> scripts;
  using Test = std::function<bool(const State&)>;
  const auto add = [&](const std::string& name, const Script::Change& prepare, const Test& is_taken) {
    const auto effect = [=](State& x) { x.s[4] = is_taken(x) ? x.s[4] : 1; };
    scripts.push_back({name + " 1\ns_mov_b32 s4, 1", prepare, effect});
    scripts.push_back({"s_branch 1\ns_endpgm\n" + name + " -2\ns_mov_b32 s4, 1", prepare, effect});
  };
  for (const u64 mask : {u64{0}, u64{1}, u64{1} << 31, u64{1} << 63}) {
    for (const Reg reg : {kVcc, kExec}) {
      const std::string stem = reg == kVcc ? "s_cbranch_vcc" : "s_cbranch_exec";
      const auto set_mask = [=](State& x) { x.set_pair(reg, mask); };
      add(stem + "z", set_mask, [=](const State& x) { return x.mask(reg) == 0; });
      add(stem + "nz", set_mask, [=](const State& x) { return x.mask(reg) != 0; });
    }
    const auto set_scc = [=](State& x) { x.s[kScc] = mask != 0; };
    add("s_cbranch_scc0", set_scc, [=](const State&) { return mask == 0; });
    add("s_cbranch_scc1", set_scc, [=](const State&) { return mask != 0; });
  }
  add("s_branch", nothing, [](const State&) { return true; });
  // No debugger is attached.
  for (const std::string condition : {"sys", "user", "sys_or_user", "sys_and_user"})
    add("s_cbranch_cdbg" + condition, nothing, [](const State&) { return false; });
  for (const std::string end : {"s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done"}) {
    scripts.push_back({end + "\ns_mov_b32 s4, 1", nothing, nothing});
  }
  return scripts;
}

std::vector<Script> without_effect() {
  std::vector<Script> scripts;
  for (const char* code :
       {"s_nop 3", "s_waitcnt 0", "s_barrier", "s_sleep 2", "s_wakeup", "s_setprio 2", "s_trap 3",
        "s_icache_inv", "s_incperflevel 1", "s_decperflevel 1", "s_ttracedata", "v_nop", "v_clrexcp",
        "ds_nop", "s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol",
        "s_atc_probe 7, s[4:5], 0", "s_atc_probe_buffer 7, s[4:7], 0", "buffer_wbinvl1", "buffer_wbinvl1_vol",
        "buffer_wbl2", "buffer_invl2", "buffer_inv sc1", "buffer_gl0_inv", "buffer_gl1_inv", "s_gl1_inv",
        "s_clause 1", "s_version 4", "s_inst_prefetch 1", "s_ttracedata_imm 1",
        "s_delay_alu instid0(VALU_DEP_1)", "s_wait_event 1", "s_wait_idle", "s_waitcnt_depctr 0",
        "s_waitcnt_vmcnt null, 0", "s_waitcnt_vscnt null, 1", "s_waitcnt_vscnt s5, 1",
        "s_waitcnt_expcnt null, 0", "s_waitcnt_lgkmcnt null, 0", "v_pipeflush",
        "s_dcache_discard s[4:5], 192", "s_dcache_discard_x2 s[4:5], s6", "s_wait_loadcnt 1",
        "s_wait_storecnt 1", "s_wait_dscnt 1", "s_wait_kmcnt 0", "s_wait_expcnt 0", "s_wait_samplecnt 0",
        "s_wait_bvhcnt 0", "s_wait_loadcnt_dscnt 0x101", "s_wait_storecnt_dscnt 0x101", "s_sleep_var s5",
        "global_inv scope:SCOPE_DEV", "global_wb scope:SCOPE_SYS", "global_wbinv scope:SCOPE_SE",
        // A prefetch may go anywhere (RDNA4, section 8.5).
        "s_prefetch_data s[4:5], 64, s6, 3", "s_prefetch_data_pc_rel 64, null, 3",
        "s_prefetch_inst s[4:5], 64, s6, 3", "s_prefetch_inst_pc_rel 64, m0, 3",
        "s_buffer_prefetch_data s[4:7], 64, s8, 3", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"}) {
    scripts.push_back({code, nothing, nothing});
    scripts.push_back({code + std::string("\ns_mov_b32 s4, 1"), nothing, [](State& x) { x.s[4] = 1; }});
  }
  return scripts;
}

std::vector<Script> mode_register() {
  // RDNA 4 has no bits for IEEE mode and DX10_CLAMP, and always acts as if they were set.
  const auto absent = [](const State& x) { return x.platform.has(Feature::GFX12Insts) ? 0x300U : 0; };
  return {
      {"s_getreg_b32 s4, hwreg(HW_REG_MODE)", nothing, [=](State& x) { x.s[4] = 0x3f0 & ~absent(x); }},
      {"s_getreg_b32 s4, hwreg(HW_REG_MODE, 2, 4)", nothing, [](State& x) { x.s[4] = 0xc; }},
      {"s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s4", [](State& x) { x.s[4] = 0xfffffffd; },
       [](State& x) { x.mode = 0x3d0; }},
      {"s_setreg_b32 hwreg(HW_REG_MODE), s4", [](State& x) { x.s[4] = 0x105; },
       [=](State& x) { x.mode = 0x105 | absent(x); }},
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 1, 3), 0x15", nothing, [](State& x) { x.mode = 0x3fa; }},
      {"s_round_mode 9", [](State& x) { x.mode = 0x3f6; }, [](State& x) { x.mode = 0x3f9; }},
      {"s_denorm_mode 9", [](State& x) { x.mode = 0x366; }, [](State& x) { x.mode = 0x396; }},
      {"s_denorm_mode 12\nv_add_f32_e64 v4, 1, 1", nothing,
       [](State& x) { x.mode = 0x3c0, std::ranges::fill(x.v[4], 0); }},
      // The very next instruction rounds up.
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\nv_add_f32_e64 v4, 1.0, 1", nothing,
       [](State& x) {
         x.mode = 0x3f1;
         for (u32& lane : x.v[4]) lane = 0x3f800001;
       }},
      {"s_setvskip s4, 35", [](State& x) { x.s[4] = 8; }, [](State& x) { x.mode |= mode::kSkipVectors; }},
      {"s_setvskip 1, 0\nv_mov_b32 v4, 0\nds_read_b32 v4, v4\ns_mov_b32 s4, 1\ns_setvskip 0, 0", nothing,
       [](State& x) { x.s[4] = 1; }},
  };
}

std::vector<Script> special_operands() {
  const auto set_v4 = [](State& x, u32 value) { std::fill_n(x.v[4], kMaxLanes, value); };
  return {
      {"s_mov_b32 s4, scc", [](State& x) { x.s[kScc] = 1; }, [](State& x) { x.s[4] = 1; }},
      {"s_mov_b32 s4, vccz", [](State& x) { x.set_pair(kVcc, 0); }, [](State& x) { x.s[4] = 1; }},
      {"s_mov_b32 s4, vccz", [](State& x) { x.set_pair(kVcc, u64{1} << 40); },
       [](State& x) { x.s[4] = x.platform.lanes == 32; }},
      {"s_mov_b32 s4, execz", [](State& x) { x.set_pair(kExec, 0); }, [](State& x) { x.s[4] = 1; }},
      {"s_mov_b64 s[4:5], src_shared_base", nothing, [](State& x) { x.set_pair(4, kLdsAperture); }},
      {"s_mov_b64 s[4:5], src_private_base", nothing, [](State& x) { x.set_pair(4, kScratchAperture); }},
      {"s_getreg_b32 s4, hwreg(HW_REG_SH_MEM_BASES, 16, 16)", nothing,
       [](State& x) { x.s[4] = kLdsAperture >> 48; }},
      {"s_getreg_b32 s4, hwreg(HW_REG_SH_MEM_BASES, 0, 16)", nothing,
       [](State& x) { x.s[4] = kScratchAperture >> 48; }},
      {"s_mov_b32 exec_hi, m0", nothing, [](State& x) { x.s[kExec + 1] = x.s[kM0]; }},
      {"s_mov_b64 flat_scratch, vcc", nothing, [](State& x) { x.set_pair(kFlatScratch, x.pair(kVcc)); }},
      {"v_mov_b32 v4, vcc_hi", nothing, [=](State& x) { set_v4(x, x.s[kVcc + 1]); }},
      {"v_mov_b32 v4, exec_lo", nothing, [=](State& x) { set_v4(x, ~0U); }},
      {"v_cmp_eq_u32_e64 exec, 0, 1", nothing, [](State& x) { x.set_pair(kExec, 0); }},
      {"v_add_co_u32_e64 v4, exec, 2, 1", nothing, [=](State& x) { set_v4(x, 3), x.set_pair(kExec, 0); }},
      {"v_cmp_eq_u32_e64 exec_lo, 0, 1", nothing, [](State& x) { x.s[kExec] = 0; }},
      {"s_mov_b64 s[104:105], s[102:103]", nothing, [](State& x) { x.set_pair(104, x.pair(102)); }},
      {"s_mov_b64 s[4:5], src_private_limit", nothing,
       [](State& x) { x.set_pair(4, kScratchAperture + 0xffffffff); }},
      {"s_getreg_b32 s4, hwreg(HW_REG_SCRATCH_BASE_LO)\ns_getreg_b32 s5, hwreg(HW_REG_SCRATCH_BASE_HI)",
       nothing, [](State& x) { x.set_pair(4, State::scratch_address()); }},
      {"s_getreg_b32 s4, hwreg(HW_REG_FLAT_SCR_LO)\ns_getreg_b32 s5, hwreg(HW_REG_FLAT_SCR_HI)", nothing,
       [](State& x) { x.set_pair(4, State::scratch_address()); }},
  };
}

const TestedCode kBranches = tested_by(branches);
const TestedCode kWithoutEffect = tested_by(without_effect);
const TestedCode kModeRegister = tested_by(mode_register);
const std::vector<std::string> kJumps{"s_setpc_b64 s[4:5]\ns_mov_b32 s8, 1\ns_mov_b32 s9, 2",
                                      "s_swappc_b64 s[4:5], s[4:5]\ns_mov_b32 s8, 1\ns_mov_b32 s9, 2",
                                      "s_call_b64 s[4:5], 1\ns_mov_b32 s8, 1\ns_mov_b32 s9, 2",
                                      "s_getpc_b64 s[4:5]"};

// Leaves a time in s4, and a later one in s6.
std::string read_twice(const char* name, unsigned dwords, const char* tail = "") {
  return fmt::format("{0} {1}{3}\ns_branch 0\n{0} {2}{3}", name, register_text('s', 4, dwords),
                     register_text('s', 6, dwords), tail);
}

const std::vector<std::string> kClockReads{
    read_twice("s_memtime", 2),
    read_twice("s_memrealtime", 2),
    read_twice("s_getreg_b32", 1, ", hwreg(HW_REG_SHADER_CYCLES)"),
    read_twice("s_getreg_b32", 1, ", hwreg(HW_REG_SHADER_CYCLES_LO)"),
    read_twice("s_sendmsg_rtn_b32", 1, ", sendmsg(MSG_RTN_GET_REALTIME)"),
    read_twice("s_sendmsg_rtn_b64", 2, ", sendmsg(MSG_RTN_GET_REALTIME)")};

const TestedCode kTestedJumps([](const Platform&) { return kJumps; });
const TestedCode kTestedClocks([](const Platform&) { return kClockReads; });

TEST(Instructions, Branches) { expect_scripts(branches()); }
TEST(Instructions, HintsAndCacheControlChangeNothing) { expect_scripts(without_effect()); }
TEST(Instructions, ModeRegister) { expect_scripts(mode_register()); }
TEST(Instructions, SpecialOperands) { expect_scripts(special_operands()); }

TEST(Instructions, JumpsAndCalls) {
  for (const Platform& platform : all_platforms()) {
    Bench bench(platform, kJumps);
    for (const std::string& code : kJumps) {
      if (code.starts_with("s_call") && !platform.has(Feature::GFX9Insts)) continue;
      State before = State::junk(platform);
      before.set_pair(4, bench.address_of(code) + 8);
      State expected = before;
      if (!code.starts_with("s_setpc")) expected.set_pair(4, bench.address_of(code) + 4);
      if (!code.starts_with("s_getpc")) expected.s[9] = 2;
      bench.expect(code, before, expected);
    }
  }
}

TEST(Instructions, ClocksAdvance) {
  for (const Platform& platform : all_platforms()) {
    Bench bench(platform, kClockReads);
    for (const std::string& code : kClockReads) {
      if (!bench.has(code)) continue;
      const State after = bench.run(code, State::junk(platform));
      EXPECT_LT(after.s[4], after.s[6]) << platform.name() << ' ' << code;
      EXPECT_LT(after.s[6] - after.s[4], 10000) << platform.name() << ' ' << code;
    }
  }
}

// RDNA2, section 5.8; RDNA3, section 3.4.7.
TEST(Instructions, OnlyRdna1And2MaySetFlatScratch) {
  const Script script{
      "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s4\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s5", nothing,
      [](State& x) { x.set_pair(kFlatScratch, x.pair(4)); }};
  expect_scripts({script}, {{"gfx1012", 32}, {"gfx1030", 32}});
  EXPECT_THAT(refusal_of({"gfx1100", 32}, script.code, nothing), testing::HasSubstr("hardware register"));
}

TEST(Instructions, MessagesThatNobodyTakesAreRefused) {
  for (const char* code :
       {"s_sendmsg sendmsg(MSG_INTERRUPT)", "s_sendmsg_rtn_b32 s4, sendmsg(MSG_RTN_GET_DOORBELL)"})
    EXPECT_THAT(refusal_of({"gfx1100", 32}, code, nothing), testing::HasSubstr("nobody"));
}

}  // namespace
}  // namespace lanediff::oracle
