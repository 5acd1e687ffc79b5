#include "checks/hazard/path_rules.h"

#include "checks/testing.h"

namespace lanediff::hazard {
namespace {

// With `too_little` where the code has {}, the rule is broken. With each of `enough`, none is.
struct NearMiss {
  std::string rule;
  std::string code;
  std::string too_little;
  std::vector<std::string> enough;
  Alarm::Weight weight = Alarm::Weight::Finding;
};

constexpr auto kNote = Alarm::Weight::Note;

std::string valu(int count) { return fmt::format(".rept {}\nv_mov_b32 v100, 0\n.endr\n", count); }
std::string depctr(const std::string& field) { return "s_waitcnt_depctr depctr_" + field + "\n"; }

const std::string kLoad = "global_load_dword v90, v1, s[16:17]\n";
const std::string kStore = "global_store_dword v1, v0, s[16:17]\n";
const std::string kFree = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n";
const std::string kCndMask = "v_cndmask_b32 v2, 0, v0, s[30:31]\n";

const std::vector<NearMiss> kFromRdna2{
    {"clause-member", "s_clause 2\n" + kLoad + "{}\n" + kLoad, "s_mov_b32 s30, 0", {"s_nop 0", kLoad}},
    {"clause-member", "s_clause 1\n" + kLoad + "{}", "ds_read_b32 v2, v1", {kLoad + "ds_read_b32 v2, v1"}},
    {"clause-member", "s_clause 1\n{}" + kLoad, "s_nop 0\n", {kLoad}},
};

const std::vector<NearMiss> kOnAllRdna{
    {"clause-length", "s_clause {}\n.rept 64\n" + kLoad + ".endr", "63", {"31", "1"}},
    {"clause-length", "s_clause {}\n" + kLoad + kLoad, "0", {"1"}},
};

const std::vector<NearMiss> kBeforeRdna4{
    {"clause-member", "s_clause 1\n" + kLoad + "{}", kStore, {kLoad}, kNote},
};

const std::string kLdsLoad = "ds_read_b32 v91, v1\n";
const std::string kScalarLoad = "s_load_dword s30, s[16:17], 0\n";
const std::string kCompareToExec = "v_cmpx_le_u32 0, v0\n";

const std::vector<NearMiss> kOnRdna1{
    {"clause-member", "s_clause 1\n{}" + kScalarLoad + kScalarLoad, depctr("vm_vsrc(0)"), {""}, kNote},
    {"vmem-sgpr-overwrite",
     kLoad + "{}\ns_mov_b32 s17, 0",
     "s_nop 7\ns_waitcnt lgkmcnt(0)",
     {"v_nop", depctr("vm_vsrc(0)"), "s_waitcnt vmcnt(0)"}},
    {"vmem-sgpr-overwrite", kLoad + "s_load_dword {}, s[16:17], 0", "s16", {"s30"}},
    {"vmem-sgpr-overwrite",
     kLdsLoad + "{}\ns_mov_b32 exec_lo, 1",
     "s_waitcnt vmcnt(0)",
     {"s_waitcnt lgkmcnt(0)"}},
    {"vmem-sgpr-overwrite",
     kStore + "{}\ns_mov_b32 s17, 0",
     "s_waitcnt 0",
     {"s_waitcnt_vscnt null, 0"},
     kNote},
    {"vmem-sgpr-overwrite", kLoad + "{}\ns_and_saveexec_b32 s30, 1", "", {valu(1)}, kNote},
    {"smem-sgpr-overwrite",
     kScalarLoad + "{}\nv_readfirstlane_b32 s16, v0",
     valu(9) + "s_nop 7\ns_waitcnt_vscnt null, 0",
     {"s_mov_b32 null, 0", "s_cmp_eq_u32 0, 0", "s_waitcnt lgkmcnt(0)"}},
    {"smem-sgpr-overwrite", kScalarLoad + "v_cmp_eq_u32 {}, 0, v0", "s17", {"s18"}},
    {"cmpx-exec-overwrite",
     "s_mov_b32 s30, exec_lo\n{}\n" + kCompareToExec,
     valu(9),
     {depctr("sa_sdst(0)"), "v_cmp_eq_u32 vcc_lo, 0, v0"}},
    {"cmpx-exec-overwrite", "{}" + kCompareToExec, kLoad, {kScalarLoad}, kNote},
    {"lds-branch-vmem",
     kLdsLoad + "s_cbranch_execz 0\n{}\n" + kLoad,
     "s_waitcnt 0",
     {"s_waitcnt_vscnt null, 0", kLdsLoad}},
    {"lds-branch-vmem", kStore + "{}\n" + kLdsLoad, "s_branch 0", {"s_nop 0"}},
    {"cmpx-permlane", kCompareToExec + "{}\nv_permlane16_b32 v2, v0, 0, 0", "s_nop 7", {valu(1)}},
    {"branch-offset", "s_branch {}\n.rept 0x41\ns_nop 0\n.endr", "0x3f", {"0x3e", "0x40"}},
    {"instruction-prefetch", "{}", "s_inst_prefetch 1", {"s_nop 0"}},
    // flat_load_dword v4, v[2:3] offset:4
    {"flat-offset",
     "v_mov_b32 v2, s16\nv_mov_b32 v3, s17\n{}",
     ".long 0xdc300004, 0x047d0002",
     {"flat_load_dword v4, v[2:3]", "global_load_dword v4, v[2:3], off offset:4"}},
    {"scratch-unaligned-offset",
     "s_mov_b32 s30, 8\nv_mov_b32 v2, 8\nscratch_store_byte {}",
     "v2, v0, off offset:-1",
     {"v2, v0, off offset:-4", "v2, v0, off offset:1", "off, v0, s30 offset:-1"}},
};

// The assembler refuses what breaks a rule about operands, so those are given as words.
const std::vector<NearMiss> kOnRdna2{
    {"atomic-denorm-mode",
     "global_atomic_fmax v1, v0, s[16:17]\n{}\ns_denorm_mode 15",
     "s_nop 1",
     {"s_nop 2", valu(1), "s_waitcnt_vscnt null, 0"}},
    // v_fma_f32 v2, s16, s17, s18, and v_lshlrev_b64 v[2:3], s16, s[18:19]
    {"scalar-sources",
     "{}",
     ".long 0xd54b0002, 0x00482210",
     {"v_fma_f32 v2, s16, s17, s16", "v_fma_f32 v2, s16, 0x1234, 1.0"}},
    {"scalar-sources", "{}", ".long 0xd6ff0002, 0x00002410", {"v_lshlrev_b64 v[2:3], 1, s[18:19]"}},
};

const std::string kWmma = "v_wmma_f32_16x16x16_f16 ";

const std::vector<NearMiss> kOnRdna3{
    {"dot-op-sel",
     "{}",
     "v_dot2_f32_f16 v2, v8, v9, v10 op_sel_hi:[0,1,1]",
     {"v_dot2_f32_f16 v2, v8, v9, v10", "v_dot2acc_f32_f16 v2, v8, v9",
      "v_dual_dot2acc_f32_f16 v2, v8, v9 :: v_dual_mov_b32 v3, v10"},
     kNote},
    {"cmpx-permlane", "v_cmpx_le_u32 0, v0\n{}\nv_permlanex16_b32 v2, v0, 0, 0", "v_nop", {valu(1)}, kNote},
    {"wmma-factor",
     kWmma + "v[16:23], v[8:15], v[8:15], 0\n{}\n" + kWmma + "v[24:31], v[8:15], v[16:23], 0",
     "s_nop 7",
     {"v_nop"}},
    {"wmma-factor",
     kWmma + "v[16:23], v[8:15], v[8:15], 0\n" + kWmma + "v[24:31], {}",
     "v[16:23], v[8:15], 0",
     {"v[8:15], v[8:15], v[16:23]"}},
    {"transcendental-use",
     "v_rcp_f32 v2, v0\n{}\nv_add_f32 v3, v2, v0",
     valu(5),
     {valu(6), depctr("va_vdst(0)"), kLoad, "ds_read_b32 v4, v1", "s_wait_idle"}},
    {"transcendental-use",
     "v_rcp_f32 v2, v0\n{}\nv_sqrt_f32 v3, v2",
     "v_exp_f32 v4, v0\n" + depctr("va_vdst(1)"),
     {"v_exp_f32 v4, v0\nv_exp_f32 v5, v0"}},
    {"transcendental-use",
     "v_rcp_f32 v2, v0\n{}\nv_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v2",
     "s_delay_alu instid0(TRANS32_DEP_1)",
     {depctr("va_vdst(0)")}},
    {"transcendental-use",
     "v_rcp_f16 v2.l, v0.l\n{}",
     "v_add_f16 v3.l, v2.l, v0.l",
     {"v_add_f16 v3.l, v2.h, v0.l", "v_rcp_f16 v2.h, v2.h"}},
    {"transcendental-use",
     "s_call_b64 s[40:41], 1f\ns_branch 2f\n1: v_rcp_f32 v2, v0\n{}\n2: v_mov_b32 v3, v2",
     "s_branch 2f",
     {"s_setpc_b64 s[40:41]"}},
    {"dealloc-scratch",
     "scratch_store_b32 off, v0, off\n{}\ns_nop 0\n" + kFree,
     "s_waitcnt 0",
     {"s_waitcnt_vscnt null, 0"},
     kNote},
    // v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v4
    {"dual-issue-banks",
     "{}",
     ".long 0xca100100, 0x02020104",
     {"v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v6"}},
    // v_mad_u64_u32 v[0:1], null, v0, v2, 0
    {"mad64-overlap", "{}", ".long 0xd6fe7c00, 0x02020500", {"v_mad_u64_u32 v[4:5], null, v0, v2, 0"}},
    {"scratch-offset-carry",
     "v_mov_b32 v2, 3\ns_mov_b32 s30, 4\nscratch_store_b8 v2, v0, s30 offset:{}",
     "1",
     {"0", "4"}},
};

const std::vector<NearMiss> kFromRdna3{
    {"clause-length", "s_clause {}\n.rept 64\n" + kLoad + ".endr", "32", {"31"}, kNote},
    {"cmpx-permlane", kCompareToExec + "{}\nv_permlane16_b32 v2, v0, 0, 0", "s_nop 7", {valu(1)}},
    {"dealloc-use", "s_nop 0\n" + kFree + "{}", kStore, {"s_mov_b32 s30, 0"}},
    {"dealloc-nop", "{}" + kFree, kStore, {"s_nop 0\n"}, kNote},
    // v_fma_f32 v2, s16, s17, 0x1234
    {"scalar-sources", "{}", ".long 0xd6130002, 0x03fc2210, 0x1234", {"v_fma_f32 v2, s16, s16, 0x1234"}},
    // v_dual_mul_f32 v2, v0, v1 :: v_dual_mul_f32 v3, v1, v5
    {"dual-issue-banks",
     "{}",
     ".long 0xc8c60300, 0x02020b01",
     {"v_dual_mul_f32 v2, v0, v1 :: v_dual_fmamk_f32 v3, v1, 0x1234, v5"}},
};

std::string salu(int count) { return fmt::format(".rept {}\ns_mov_b32 s40, 0\n.endr\n", count); }
std::string wait_alu(const std::string& field) { return "s_wait_alu depctr_" + field + "(0)\n"; }

const std::string kSaluRewrites = "v_mov_b32 v2, s17\ns_mov_b32 s16, s16\n";
const std::string kValuRewrites = "v_mov_b32 v2, s18\nv_readfirstlane_b32 s19, v0\n";
const std::string kSparse = "v_swmmac_f32_16x16x32_f16 v[24:31], v[8:11], v[8:15], ";
const std::string kSystemStore = "global_store_b32 v1, v0, s[16:17] scope:SCOPE_";

const std::vector<NearMiss> kOnRdna4{
    {"sgpr-read",
     kSaluRewrites + "{}\ns_mov_b32 s30, s16",
     salu(9) + wait_alu("va_sdst"),
     {wait_alu("sa_sdst"), "s_load_b32 s31, s[16:17], 0"}},
    {"sgpr-read", kSaluRewrites + "{}\ns_mov_b32 s30, s16", salu(10), {}, kNote},
    {"sgpr-read", kSaluRewrites + "{}\nv_mov_b32 v3, s16", salu(10), {wait_alu("sa_sdst")}},
    {"sgpr-read", kSaluRewrites + "{}\nv_mov_b32 v3, s16", kLoad, {}, kNote},
    {"sgpr-read",
     "{}\ns_mov_b32 s16, 0\ns_mov_b32 s30, s16",
     "v_mov_b32 v2, s17\n.rept 3\nds_nop\n.endr",
     {"v_mov_b32 v2, s18", "s_mov_b32 s31, s17", "v_mov_b32 v2, s17\n.rept 4\nds_nop\n.endr"}},
    {"sgpr-read",
     kValuRewrites + "{}\nv_mov_b32 v3, s19",
     valu(20) + wait_alu("va_vcc"),
     {wait_alu("va_sdst"), "s_mov_b32 s30, s20"}},
    {"sgpr-read", kValuRewrites + "{}\nv_mov_b32 v3, s19", "s_mov_b32 s30, 0", {}, kNote},
    {"sgpr-read",
     "s_mov_b32 vcc_lo, 0\nv_add_co_ci_u32 v2, vcc_lo, 0, v0, vcc_lo\n{}v_cndmask_b32 v3, 0, v0, vcc_lo",
     wait_alu("va_sdst"),
     {wait_alu("va_vcc")}},
    {"sgpr-read",
     "v_mov_b32 v2, s30\ns_call_b64 s[30:31], 1f\ns_branch 2f\n1: {}\ns_setpc_b64 s[30:31]\n2:",
     "s_mov_b32 s30, s30",
     {""}},
    {"wmma-factor",
     kWmma + "v[16:23], v[8:11], v[8:11], 0\n{}\n" + kWmma + "v[24:31], v[8:11], v[20:23], 0",
     "s_nop 7",
     {"v_nop"}},
    // The product passes on a value that is a valid index.
    {"wmma-factor",
     ".irp n, 16,17,18,19,20,21,22,23\nv_mov_b32 v\\n, 0x44444444\n.endr\n" + kWmma +
         "v[24:31], v[8:11], v[8:11], v[16:23]\n" + kSparse + "{}",
     "v24",
     {"v16"}},
    {"clause-member", "s_clause 1\n" + kLoad + "{}", kStore, {kLoad}},
    {"clause-member", "s_clause 2\n" + kLoad + "{}\n" + kLoad, "s_sleep 0", {"s_wait_loadcnt 0"}},
    // v_dual_mul_f32 v2, v0, v1 :: v_dual_mul_f32 v3, v4, v6, and the same with v0 and v1 twice;
    // v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v4
    {"dual-issue-banks",
     "{}",
     ".long 0xc8c60300, 0x02020d04",
     {".long 0xc8c60300, 0x02020300", ".long 0xca100100, 0x02020104"}},
    {"dual-issue-overwrite",
     "v_dual_mov_b32 {}",
     "v8, v0 :: v_dual_mov_b32 v9, v8",
     {"v8, v9 :: v_dual_mov_b32 v9, v0"},
     kNote},
    // v_dual_mul_f32 v2, v0, v1 :: v_dual_mul_f32 v3, v0, v2
    {"dual-issue-overwrite", "{}", ".long 0xc8c60300, 0x02020500", {}},
    // v_s_rcp_f32 vcc_lo, s16
    {"pseudo-scalar-vcc",
     "{}",
     ".long 0xd684006a, 0x00000010",
     {"v_s_rcp_f32 s30, s16", "v_readfirstlane_b32 vcc_lo, v0"}},
    {"dealloc-scratch",
     "scratch_store_b32 off, v0, off\n{}\ns_nop 0\n" + kFree,
     "s_wait_loadcnt 0",
     {"s_wait_storecnt 0", "s_wait_storecnt_dscnt 0"},
     kNote},
    {"system-store-wait", kLoad + kSystemStore + "{}", "SYS", {"DEV"}, kNote},
    {"system-store-wait",
     kStore + "{}\n" + kSystemStore + "SYS",
     "s_wait_loadcnt 0",
     {"s_wait_storecnt 0"},
     kNote},
};

const std::string kAroundExec =
    "v_mov_b32 v2, 0\n{0}s_mov_b64 exec, -1\nv_mov_b32 v3, 0\n{1}v_add_f32 v4, v2, v3";

const std::vector<NearMiss> kOnRdna3InWave64{
    {"partial-forwarding", fmt::format(fmt::runtime(kAroundExec), "{}", ""), valu(2), {valu(3), kLoad}},
    {"partial-forwarding",
     fmt::format(fmt::runtime(kAroundExec), valu(2), "{}"),
     valu(4),
     {valu(5), depctr("va_vdst(0)"), "v_mov_b32 v2, 1\n"}},
    {"mask-write",
     kCndMask + "s_mov_b64 s[30:31], 0\n{}\ns_mov_b32 s32, s31",
     depctr("va_sdst(0)"),
     {depctr("sa_sdst(0)")}},
    {"mask-write", kCndMask + "{}\ns_mov_b32 s30, 0\nv_mov_b32 v3, s30", valu(9), {"v_mov_b32 v3, s16"}},
    {"mask-write",
     kCndMask + "{}\ns_mov_b32 s30, 0\nv_mov_b32 v3, s30",
     "v_mov_b32 v3, 0x1234",
     {"v_mov_b32 v3, s16"},
     kNote},
    {"mask-write",
     kCndMask + "v_cmp_eq_u32 s[30:31], 0, v0\n{}" + kCndMask,
     depctr("va_vcc(0)"),
     {depctr("va_sdst(0)")},
     kNote},
    {"mask-write",
     "v_cndmask_b32 v2, 0, v0, vcc\nv_cmp_eq_u32 vcc, 0, v0\n{}s_mov_b32 s32, vcc_lo",
     depctr("va_sdst(0)"),
     {depctr("va_vcc(0)")},
     kNote},
};

const std::vector<NearMiss> kEverywhere{
    {"scalar-negative-offset",
     "s_add_u32 s30, s16, 64\ns_addc_u32 s31, s17, 0\ns_load_dword s32, s[30:31], {}",
     "-4",
     {"0"}},
    {"scalar-negative-offset",
     "s_add_u32 s30, s16, 64\ns_addc_u32 s31, s17, 0\ns_mov_b32 s33, {}\ns_load_dword s32, s[30:31], s33 "
     "offset:-8",
     "4",
     {"8"}},
};

// Of the 48 SGPRs that these kernels have, s46 and s47 hold VCC.
const std::vector<NearMiss> kOnGfx9{
    {"sgpr-under-vcc", "s_mov_b32 s{0}, 1\nv_cmp_eq_u32 vcc, 0, v0\ns_mov_b32 s30, s{0}", "46", {"45"}},
    {"sgpr-under-vcc",
     "s_mov_b64 vcc, 0\ns_mov_b32 s47, 1\n{}\ns_mov_b64 s[30:31], vcc",
     "",
     {"s_mov_b64 vcc, 0"}},
    {"vccz-partial-write",
     "s_mov_b32 vcc_lo, 0\ns_mov_b32 vcc_hi, 0\n{}\ns_cbranch_vccz 0",
     "s_nop 7",
     {"s_mov_b64 vcc, vcc", "v_cmp_eq_u32 vcc, 0, v0"}},
    {"scratch-negative-offset",
     "s_mov_b32 s30, 8\nv_mov_b32 v2, 8\nscratch_store_dword {}",
     "off, v0, s30 offset:-4",
     {"off, v0, s30 offset:4", "v2, v0, off offset:-4"}},
};

// Those that GCN 3 can express. Of 48 SGPRs, s42 and s43 hold FLAT_SCRATCH.
const std::vector<NearMiss> kOnGcn3{
    {"sgpr-under-vcc", "s_mov_b32 s{0}, 1\nv_cmp_eq_u32 vcc, 0, v0\ns_mov_b32 s30, s{0}", "46", {"45"}},
    {"sgpr-under-flat-scratch",
     "v_mov_b32 v2, s16\nv_mov_b32 v3, s17\ns_mov_b32 s{}, 1\nflat_load_dword v4, v[2:3]",
     "43",
     {"41", "44"}},
    {"lds-misaligned", "s_mov_b32 m0, -1\nds_read_{}", "b32 v2, v8 offset:2", {"u16 v2, v8 offset:2"}},
    {"lds-misaligned",
     "s_mov_b32 m0, -1\nds_{}",
     "write_b64 v8, v[0:1] offset:4",
     {"write_b64 v8, v[0:1] offset:8", "write2_b32 v8, v0, v1 offset0:1 offset1:2"}},
};

const std::vector<NearMiss> kWithXnack{{"sgpr-under-xnack-mask", "s_mov_b32 s{}, 1", "44", {"41"}}};

const std::vector<NearMiss> kOnCdna1{
    {"mfma-constant-accumulator",
     "{}",
     ".long 0xd3c20000, 0x02020300",
     {"v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"}},
};

const std::vector<NearMiss> kFromCdna2{
    // v_add_f64 v[3:4], v[8:9], v[10:11], and v_add_f64 v[2:3], v[9:10], v[10:11]
    {"odd-register-tuple", "{}", ".long 0xd2800003, 0x00021508", {"v_add_f64 v[2:3], v[8:9], v[10:11]"}},
    {"odd-register-tuple", "{}", ".long 0xd2800002, 0x00021509", {"v_add_f32 v3, v9, v11"}},
};

// v_dot2_f32_f16 v2, v8, v9, v10 op_sel:[1,0,0]
const std::vector<NearMiss> kOnCdna3{
    {"dot-op-sel",
     "{}",
     ".long 0xd3a34802, 0x1c2a1308",
     {"v_dot2_f32_f16 v2, v8, v9, v10", "v_dot2c_f32_f16 v2, v8, v9"}},
    {"fp8-conversion-vop1",
     "v_cvt_{}",
     "f32_fp8_e32 v2, v0",
     {"f32_fp8_sdwa v2, v0 src0_sel:BYTE_0", "pk_f32_fp8_e32 v[2:3], v0"}},
    {"fp8-conversion-vop1", "v_cvt_{}", "f32_bf8_e32 v2, v0", {"f32_bf8_sdwa v2, v0 src0_sel:BYTE_0"}},
};

// All variants run as one kernel, a wave for each, so that the assembler starts once.
class Variants {
 public:
  Variants(const std::vector<NearMiss>& cases, const std::string& target, unsigned wave_size) {
    std::string body = ".irp n, 8,9,10,11,12,13,14,15\nv_mov_b32 v\\n, 0\n.endr\n";
    if (subtarget_of(Target::parse(target)).has(Feature::ArchitectedSGPRs)) body += "s_mov_b32 s24, ttmp9\n";
    unsigned count = 0;
    for (const NearMiss& miss : cases) {
      std::vector<std::string> fillings{miss.too_little};
      fillings.insert(fillings.end(), miss.enough.begin(), miss.enough.end());
      for (const std::string& filling : fillings) {
        body += fmt::format("s_cmp_eq_u32 s24, {}\ns_cbranch_scc0 9f\n{}\ns_endpgm\n9:\n", count++,
                            fmt::format(fmt::runtime(miss.code), filling));
      }
    }
    const CheckedKernel kernel({.body = body,
                                .target = target,
                                .grid = {count, 1, 1},
                                .block = {wave_size, 1, 1},
                                .lds = 256,
                                .scratch = 16,
                                .wave_size = wave_size,
                                .sgprs = target.starts_with("gfx1") ? 96U : 40U});
    for (const Alarm& alarm : kernel.alarms(FindingKind::Hazard))
      broken_[alarm.site.workgroup].emplace(alarm.rule->name, alarm.weight);
  }

  std::set<std::pair<std::string, Alarm::Weight>> next() { return broken_[next_++]; }

 private:
  std::map<u64, std::set<std::pair<std::string, Alarm::Weight>>> broken_;
  u64 next_ = 0;
};

void expect_near_misses(const std::vector<NearMiss>& cases, const std::string& target,
                        unsigned wave_size = 32) {
  Variants variants(cases, target, wave_size);
  for (const NearMiss& miss : cases) {
    SCOPED_TRACE(miss.code);
    EXPECT_THAT(variants.next(), testing::ElementsAre(std::pair(miss.rule, miss.weight))) << miss.too_little;
    for (const std::string& enough : miss.enough) EXPECT_THAT(variants.next(), testing::IsEmpty()) << enough;
  }
}

TEST(RdnaHazards, OnRdna1) {
  for (const auto* cases : {&kOnAllRdna, &kBeforeRdna4, &kOnRdna1, &kOnRdna2})
    expect_near_misses(*cases, "gfx1010");
}

TEST(RdnaHazards, OnRdna2) {
  for (const auto* cases : {&kOnAllRdna, &kFromRdna2, &kBeforeRdna4}) expect_near_misses(*cases, "gfx1030");
  expect_near_misses(kOnRdna2, "gfx1036", 64);
}

TEST(RdnaHazards, OnRdna3) {
  for (const auto* cases : {&kOnAllRdna, &kFromRdna2}) expect_near_misses(*cases, "gfx1103", 64);
  for (const auto* cases : {&kBeforeRdna4, &kOnRdna3, &kFromRdna3}) expect_near_misses(*cases, "gfx1100");
  expect_near_misses(kOnRdna3InWave64, "gfx1100", 64);
}

TEST(RdnaHazards, OnRdna35) {
  expect_near_misses(kFromRdna3, "gfx1151");
  expect_near_misses(kOnRdna3InWave64, "gfx1150", 64);
}

TEST(RdnaHazards, OnRdna4) {
  for (const auto* cases : {&kOnAllRdna, &kFromRdna2, &kFromRdna3, &kOnRdna4})
    expect_near_misses(*cases, "gfx1201");
}

TEST(PathHazards, OnGcnAndCdna) {
  expect_near_misses(kOnGcn3, "gfx803", 64);
  expect_near_misses(kWithXnack, "gfx801:xnack+", 64);
  for (const char* target : {"gfx900", "gfx908", "gfx950"}) expect_near_misses(kOnGfx9, target, 64);
  expect_near_misses(kOnCdna1, "gfx908", 64);
  expect_near_misses(kFromCdna2, "gfx90a", 64);
  expect_near_misses(kOnCdna3, "gfx942", 64);
}

TEST(PathHazards, OnEachFamily) {
  expect_near_misses(kEverywhere, "gfx900", 64);
  for (const char* target : {"gfx1010", "gfx1030", "gfx1100", "gfx1201"})
    expect_near_misses(kEverywhere, target);
}

std::vector<Alarm::Weight> weights_of(std::string_view rule, const TestKernel& kernel) {
  std::vector<Alarm::Weight> weights;
  for (const Alarm& alarm : CheckedKernel(kernel, {}).alarms(FindingKind::Hazard)) {
    if (alarm.rule->name == rule) weights.push_back(alarm.weight);
  }
  return weights;
}

TEST(PathHazards, AShiftByTheLastVgpr) {
  const auto shifting = [](const char* target, const char* amount, unsigned agprs = 0) {
    return weights_of("shift-amount-last-vgpr",
                      {.body = fmt::format("v_lshlrev_b64 v[2:3], {}, v[0:1]", amount),
                       .target = target,
                       .vgprs = 8,
                       .agprs = agprs});
  };
  EXPECT_THAT(shifting("gfx90a", "v7"), testing::ElementsAre(Alarm::Weight::Finding));
  EXPECT_THAT(shifting("gfx942", "v7"), testing::ElementsAre(kNote));
  EXPECT_THAT(shifting("gfx90a", "v6"), testing::IsEmpty());
  EXPECT_THAT(shifting("gfx90a", "v7", 8), testing::IsEmpty());
  EXPECT_THAT(shifting("gfx900", "v7"), testing::IsEmpty());
}

TEST(PathHazards, FewerThan16PresetSgprs) {
  const auto with = [](const char* target, unsigned user_sgprs, unsigned wave_size) {
    return weights_of("user-sgpr-count", {.target = target,
                                          .directives = fmt::format(".amdhsa_user_sgpr_count {}", user_sgprs),
                                          .wave_size = wave_size});
  };
  EXPECT_THAT(with("gfx1100", 14, 32), testing::ElementsAre(kNote));
  EXPECT_THAT(with("gfx1100", 15, 32), testing::IsEmpty());
  EXPECT_THAT(with("gfx1100", 14, 64), testing::IsEmpty());
  EXPECT_THAT(with("gfx1101", 14, 32), testing::IsEmpty());
}

TEST(PathHazards, MisalignedLdsInWgpMode) {
  const auto reading = [](const char* target, const char* what, int wgp_mode) {
    return weights_of("lds-misaligned",
                      {.body = fmt::format("v_mov_b32 v8, 0\nds_read_{}", what),
                       .target = target,
                       .lds = 64,
                       .directives = fmt::format(".amdhsa_workgroup_processor_mode {}", wgp_mode)});
  };
  const char* misaligned = "b128 v[4:7], v8 offset:8";
  EXPECT_THAT(reading("gfx1010", misaligned, 1), testing::ElementsAre(Alarm::Weight::Finding));
  EXPECT_THAT(reading("gfx1010", misaligned, 0), testing::IsEmpty());
  EXPECT_THAT(reading("gfx1030", misaligned, 1), testing::IsEmpty());
  EXPECT_THAT(reading("gfx1010", "b96 v[4:6], v8 offset:16", 1), testing::IsEmpty());
  EXPECT_THAT(reading("gfx1010", "b32 v4, v8 offset:1", 1), testing::IsEmpty());
}

// LLVM 22 does not assemble for gfx940, so the row reads code for gfx942.
TEST(PathHazards, AStoreWithoutScopeBits) {
  const std::vector<const PathRow*> rows = all_path_rows();
  const PathRow& row =
      **std::ranges::find(rows, "store-scope-bits", [](const PathRow* one) { return one->rule.name; });
  EXPECT_TRUE(row.subtargets.holds_for(*find_subtarget("gfx941")));
  EXPECT_FALSE(row.subtargets.holds_for(*find_subtarget("gfx942")));
  const auto objects_to = [&](const std::string& access) {
    const LoadedTestKernel kernel({.body = access, .target = "gfx942"});
    const Dispatch& dispatch = kernel.dispatch();
    const Instruction* last =
        &dispatch.program.block_at(dispatch.program.base() + dispatch.kernel.entry).last();
    while (!is_vmem(last->format)) last = &dispatch.program.block_at(last->next_address()).last();
    HazardState state;
    return row.follow(state, {Step(*last), dispatch}).has_value();
  };
  EXPECT_TRUE(objects_to("global_store_dword v1, v0, s[16:17] sc1"));
  EXPECT_FALSE(objects_to("global_store_dword v1, v0, s[16:17] sc0 sc1"));
  EXPECT_FALSE(objects_to("global_atomic_add v1, v0, s[16:17]"));
}

TEST(PathHazards, ARowThatCitesAManualHasASectionInEach) {
  for (const PathRow* row : all_path_rows()) {
    const auto& [vega, cdna, rdna2, rdna3, rdna4] = row->sections;
    if (cdna.empty() && rdna3.empty() && rdna4.empty()) continue;
    for (const Subtarget& subtarget : emulated_subtargets()) {
      EXPECT_FALSE(row->subtargets.holds_for(subtarget) && cite(subtarget, row->sections).ends_with(' '))
          << row->rule.name << " on " << subtarget.name;
    }
  }
}

TEST(PathHazards, EachRowHasANearMiss) {
  // These have tests of their own above.
  std::set<std::string> tried{"shift-amount-last-vgpr", "user-sgpr-count", "store-scope-bits"};
  for (const auto* cases :
       {&kOnAllRdna, &kOnRdna2, &kOnRdna3, &kOnRdna3InWave64, &kOnGfx9, &kOnCdna1, &kFromCdna2, &kOnCdna3,
        &kOnRdna1, &kFromRdna3, &kOnRdna4, &kOnGcn3, &kWithXnack}) {
    for (const NearMiss& miss : *cases) tried.insert(miss.rule);
  }
  for (const PathRow* row : all_path_rows()) EXPECT_THAT(tried, testing::Contains(row->rule.name));
}

TEST(RdnaHazards, HoldOnlyWhereTheyBelong) {
  const std::string of_gfx9 = "v_readfirstlane_b32 s30, v0\nv_readlane_b32 s31, v0, s30\n";
  const std::string of_wave64 = fmt::format(fmt::runtime(kAroundExec), "", "") +
                                "\nv_cndmask_b32 v2, 0, v0, s30\ns_mov_b32 s30, 0\ns_mov_b32 s31, s30";
  const std::string of_rdna3 =
      "v_cmpx_le_u32 0, v0\nv_permlane16_b32 v2, v0, 0, 0\nv_rcp_f32 v2, v0\nv_mov_b32 v3, v2";
  EXPECT_THAT(rules_broken_by({.body = of_gfx9 + of_wave64, .target = "gfx1100"}, FindingKind::Hazard),
              testing::IsEmpty());
  EXPECT_THAT(rules_broken_by({.body = of_gfx9 + of_rdna3, .target = "gfx1030"}, FindingKind::Hazard),
              testing::IsEmpty());
  const std::string of_rdna1 =
      kLoad + "s_branch 0\n" + kLdsLoad + "s_mov_b32 exec_lo, exec_lo\n" + kCompareToExec;
  const std::string of_rdna30 = "v_rcp_f32 v2, v0\nv_mov_b32 v3, v2\nv_mad_u64_u32 v[2:3], null, v2, v0, 0\n";
  const std::string of_others = of_rdna1 + of_rdna30;
  const std::string of_rdna4 = kSaluRewrites + "s_mov_b32 s30, s16";
  for (const auto& [target, body] :
       {std::pair{"gfx1030", of_rdna1}, {"gfx1151", of_others + of_rdna4}, {"gfx1201", of_others}}) {
    EXPECT_THAT(rules_broken_by({.body = body, .target = target, .lds = 256}, FindingKind::Hazard),
                testing::IsEmpty())
        << target;
  }
}

}  // namespace
}  // namespace lanediff::hazard
