#include "checks/hazard/testing.h"

namespace lanediff::hazard {
namespace {

const std::string kCompare = "v_cmp_eq_u32 vcc, 0, v9";
const std::string kWriteS4 = "v_readfirstlane_b32 s4, v9";
const std::string kStoreV0ToV2 = "global_store_dwordx3 v[70:71], v[0:2], off";
const std::string kStoreWithSgprOffset = "buffer_store_dwordx4 v[0:3], off, s[4:7], s8";
const std::string kWriteM0 = "s_mov_b32 m0, 0";
const std::string kSetRounding = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s4";
const std::string kGetMode = "s_getreg_b32 s5, hwreg(HW_REG_MODE)";
const std::string kPlaceV0 = "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD";

const Pairs kEverywhere{
    {"setreg-getreg", kSetRounding, kGetMode, 2},
    {"", kSetRounding, "s_getreg_b32 s5, hwreg(HW_REG_HW_ID)"},
    {"setreg-setreg", kSetRounding, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 0", 2},
    {"setreg-rfe", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s4", "s_rfe_b64 s[4:5]", 1},
    {"", kSetRounding, "s_rfe_b64 s[4:5]"},
    {"setvskip-getreg", "s_setvskip s4, 0", kGetMode, 0, 2},
    {"vskip-vector", "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s4", kWriteV0, 0, 2},
    {"", kSetRounding, kWriteV0},
    {"m0-message", kWriteM0, "s_sendmsg 1", 1},
    {"m0-message", kWriteM0, "s_ttracedata", 1},
    {"m0-lds", kWriteM0, "ds_read_addtid_b32 v0", 1},
    {"m0-lds", kWriteM0, "buffer_load_dword off, s[4:7], 0 lds", 1},
    {"", kWriteM0, "ds_read_b32 v0, v1"},
    {"m0-movrel", kWriteM0, "s_movrels_b32 s4, s5", 1},
    {"sgpr-vmem", kWriteS4, "global_load_dword v0, v1, s[4:5]", 5},
    {"sgpr-vmem", kWriteS4, "buffer_load_dword v0, off, s[8:11], s4", 5},
    {"sgpr-vmem", "v_readfirstlane_b32 flat_scratch_lo, v9", "scratch_load_dword v0, v1, off", 5},
    {"", kWriteS4, "global_load_dword v0, v1, s[6:7]"},
    {"", kWriteS4, "s_load_dword s8, s[4:5], 0"},
    {"", kWriteS4 + "\ns_add_u32 s4, s4, 1", "global_load_dword v0, v1, s[4:5]"},
    {"sgpr-lane-select", kWriteS4, "v_readlane_b32 s5, v1, s4", 4},
    {"sgpr-lane-select", kWriteS4, "v_writelane_b32 v1, 0, s4", 4},
    {"vcc-div-fmas", "v_div_scale_f32 v0, vcc, v1, v1, v2", "v_div_fmas_f32 v3, v4, v5, v6", 4},
    {"", "s_mov_b64 vcc, 0", "v_div_fmas_f32 v3, v4, v5, v6"},
    {"mask-zero-test", kCompare, "v_mov_b32 v0, src_vccz", 0, 5},
    {"mask-zero-test", kCompareToExec, "v_mov_b32 v0, src_execz", 0, 5},
    {"", kCompare, "s_cbranch_vccz 0"},
    {"exec-dpp", kCompareToExec, "v_mov_b32_dpp v0, v1 row_shr:1", 5},
    {"", "s_mov_b64 exec, -1", "v_mov_b32_dpp v0, v1 row_shr:1"},
    {"exec-vmem", kCompareToExec, kLoadV0, 0, 5},
    {"vgpr-dpp", kWriteV0, "v_mov_b32_dpp v1, v0 row_shr:1", 2},
    {"vgpr-dpp", kWriteV0, "v_add_u32_dpp v1, v2, v0 row_shr:1", 2},
    {"vgpr-dpp", kWriteV0, "v_mov_b32_dpp v0, v1 row_shr:1", 0, 2},
    {"store-data-load", kStoreV0ToV2, kLoadV0, 0, 1},
    {"", "global_store_dwordx2 v[70:71], v[0:1], off", kWriteV0},
};

const Pairs kBeforeCdna3{
    {"", kStoreWithSgprOffset, kWriteV0},
    {"store-data-valu", kStoreV0ToV2, kWriteV0, 1},
    {"store-data-valu", "buffer_store_dwordx4 v[0:3], off, s[4:7], 0", kWriteV0, 1},
    {"store-data-valu", "flat_atomic_cmpswap_x2 v[70:71], v[0:3]", "v_mov_b32 v3, 0", 1},
    {"vcc-mixed-use", kCompare, "v_mov_b32 v0, vcc_hi", 0, 1},
    {"", kCompare, "v_cndmask_b32 v0, v1, v2, vcc"},
    {"", kWriteS4, "v_mov_b32 v0, s4"},
    {"", "v_exp_f32 v0, v1", kReadV0},
    {"", kPlaceV0, kReadV0},
};

const Pairs kFromCdna3{
    {"store-data-valu", kStoreV0ToV2, kWriteV0, 2},
    {"sgpr-valu", kWriteS4, "v_mov_b32 v0, s4", 2},
    {"sgpr-valu", kWriteS4, "v_writelane_b32 v0, s4, 0", 2},
    {"sgpr-valu", kCompare, "v_cndmask_b32 v0, v1, v2, vcc", 2},
    {"sgpr-valu", kCompareToExec, "v_mov_b32 v0, exec_lo", 2},
    {"sgpr-valu", kCompare, "v_addc_co_u32 v0, vcc, v1, v2, vcc", 0, 2},
    {"", kCompareToExec, kWriteV0},
    {"exec-lane-access", kCompareToExec, kWriteS4, 4},
    {"exec-lane-access", kCompareToExec, "v_writelane_b32 v0, 0, 0", 4},
    {"vgpr-readlane", kWriteV0, "v_readlane_b32 s4, v0, 0", 1},
    {"transcendental-read", "v_exp_f32 v0, v1", kReadV0, 1},
    {"transcendental-read", "v_rcp_f64 v[0:1], v[2:3]", "v_fmac_f32 v1, v2, v3", 1},
    {"", "v_exp_f32 v0, v1", "v_log_f32 v2, v0"},
    {"partial-result-read", kPlaceV0, kReadV0, 1},
    {"partial-result-read", "v_mad_u16 v0, v1, v2, v3 op_sel:[0,0,0,1]", kReadV0, 1},
    {"partial-result-read", kPlaceV0, "v_mov_b32_sdwa v0, v1 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", 1},
    {"partial-result-overwrite", kPlaceV0, kWriteV0, 0, 1},
    {"", "v_mov_b32_sdwa v0, v1 dst_sel:DWORD src0_sel:WORD_1", kReadV0},
    {"", "v_mad_u16 v0, v1, v2, v3 op_sel:[1,0,0,0]", kReadV0},
};

const Pairs kByteConversions{
    {"partial-result-read", "v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1]", kReadV0, 1},
    {"partial-result-read", "v_cvt_sr_fp8_f32 v0, v1, v2 op_sel:[0,0,1,0]", kReadV0, 1},
    {"", "v_cvt_pk_fp8_f32 v0, v1, v2", kReadV0},
};

const Pairs kCdna3{{"store-data-sgpr-offset", kStoreWithSgprOffset, kWriteV0, 0, 1}};

const Pairs kCdna4{
    {"store-data-sgpr-offset", kStoreWithSgprOffset, kWriteV0, 1},
    {"", "buffer_store_dwordx2 v[0:1], off, s[4:7], s8", kWriteV0},
    {"partial-result-read", "v_cvt_scalef32_sr_pk_fp4_f16 v0, v1, v2, v3", kReadV0, 1},
    {"partial-result-read", "v_cvt_scalef32_pk_fp4_f32 v0, v1, v2, v3 op_sel:[0,0,1,0]", kReadV0, 1},
    {"", "v_cvt_scalef32_pk_fp4_f32 v0, v1, v2, v3", kReadV0},
    {"exec-permlane", kCompareToExec, "v_permlane32_swap_b32 v0, v1", 4},
    {"vgpr-permlane", kWriteV0, "v_permlane32_swap_b32 v0, v1", 2},
    {"vgpr-permlane", kWriteV0, "v_permlane16_swap_b32 v1, v0", 2},
};

// GCN 3 has no global or scratch instructions, and needs no wait for M0 but before a message.
Pairs on_gcn3() {
  Pairs pairs = kEverywhere + kBeforeCdna3;
  std::erase_if(pairs, [](const Pair& pair) {
    const std::string both = pair.earlier + pair.later;
    return pair.rule == "m0-lds" || pair.rule == "m0-movrel" || both.find("global_") != std::string::npos ||
           both.find("scratch_") != std::string::npos || both.find("v_add_u32") != std::string::npos;
  });
  const std::string load = "flat_load_dword v0, v[70:71]";
  return pairs + Pairs{{"", kWriteM0, "s_movrels_b32 s4, s5"},
                       {"", kWriteM0, "buffer_load_dword off, s[4:7], 0 lds"},
                       {"exec-vmem", kCompareToExec, load, 0, 5},
                       {"store-data-load", "flat_store_dwordx3 v[70:71], v[0:2]", load, 0, 1}};
}

TEST(GeneralHazards, EachPairNeedsExactlyItsWaitStates) {
  const Pairs gds{{"m0-message", kWriteM0, "ds_read_b32 v0, v1 gds", 1}};
  expect_table(general_rows(), {{"gfx803", on_gcn3() + gds},
                                {"gfx900", kEverywhere + kBeforeCdna3 + gds},
                                {"gfx906", kEverywhere + kBeforeCdna3},
                                {"gfx908", kEverywhere + kBeforeCdna3},
                                {"gfx90a", kEverywhere + kBeforeCdna3},
                                {"gfx942", kEverywhere + kFromCdna3 + kByteConversions + kCdna3},
                                {"gfx950", kEverywhere + kFromCdna3 + kByteConversions + kCdna4}});
}

}  // namespace
}  // namespace lanediff::hazard
