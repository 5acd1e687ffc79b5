// What RDNA calls the instructions of earlier generations.

#include <fmt/core.h>

#include "isa/opcode_table.h"

namespace lanediff {
namespace {

// The later word, then the earlier.
using Words = std::initializer_list<std::pair<std::string_view, std::string_view>>;
using Patterns = std::initializer_list<std::string_view>;

// Puts each pair of words into each pattern. Not every pattern has every word.
void rename(OpcodeTable& table, Patterns patterns, Words words) {
  for (const std::string_view pattern : patterns) {
    for (const auto& [later, earlier] : words) {
      const std::string name = fmt::format(fmt::runtime(pattern), earlier);
      if (table.find(name) != nullptr) table.like(fmt::format(fmt::runtime(pattern), later), name);
    }
  }
}

const Patterns kAtomics{"flat_atomic_{}", "global_atomic_{}", "buffer_atomic_{}"};

void add_gfx10_names(OpcodeTable& table) {
  rename(table, {"v_{}_u32", "v_{}_i32", "v_{}_u16", "v_{}_i16"},
         {{"add_nc", "add"},
          {"sub_nc", "sub"},
          {"subrev_nc", "subrev"},
          {"add_co_ci", "addc_co"},
          {"sub_co_ci", "subb_co"},
          {"subrev_co_ci", "subbrev_co"}});
  rename(table, kAtomics,
         {{"fmin", "min_f32"},
          {"fmin_x2", "min_f64"},
          {"fmax", "max_f32"},
          {"fmax_x2", "max_f64"},
          {"fcmpswap", "cmpswap_f32"},
          {"fcmpswap_x2", "cmpswap_f64"}});
}

void add_gfx11_scalar_names(OpcodeTable& table) {
  rename(table,
         {"s_{}_b32", "s_{}_b64", "s_{}_saveexec_b32", "s_{}_saveexec_b64", "s_{}_wrexec_b32",
          "s_{}_wrexec_b64"},
         {{"and_not0", "andn1"},
          {"and_not1", "andn2"},
          {"or_not0", "orn1"},
          {"or_not1", "orn2"},
          {"ctz_i32", "ff1_i32"}});
  rename(table, {"s_{}"},
         {{"clz_i32_u32", "flbit_i32_b32"},
          {"clz_i32_u64", "flbit_i32_b64"},
          {"cls_i32", "flbit_i32"},
          {"cls_i32_i64", "flbit_i32_i64"},
          {"set_inst_prefetch_distance", "inst_prefetch"}});
}

void add_gfx11_vector_names(OpcodeTable& table) {
  rename(table, {"v_{}"},
         {{"clz_i32_u32", "ffbh_u32"},
          {"ctz_i32_b32", "ffbl_b32"},
          {"cls_i32", "ffbh_i32"},
          {"cvt_floor_i32_f32", "cvt_flr_i32_f32"},
          {"cvt_nearest_i32_f32", "cvt_rpi_i32_f32"}});
  rename(table, {"v_{}_f16", "v_{}_f32", "v_{}_f64", "v_{}_bf16"},
         {{"cmp_t", "cmp_tru"},
          {"cmpx_t", "cmpx_tru"},
          {"cvt_pk_norm_i16", "cvt_pknorm_i16"},
          {"cvt_pk_norm_u16", "cvt_pknorm_u16"},
          {"cvt_pk_rtz_f16", "cvt_pkrtz_f16"},
          {"dot2acc_f32", "dot2c_f32"}});
  rename(table, {"v_mul_{}_f32", "v_fma_{}_f32", "v_fmac_{}_f32"}, {{"dx9_zero", "legacy"}});
  for (const std::string name :
       {"fmac_f32", "fmaak_f32", "fmamk_f32", "mul_f32", "add_f32", "sub_f32", "subrev_f32",
        "mul_dx9_zero_f32", "mov_b32", "cndmask_b32", "max_f32", "min_f32", "dot2acc_f32_f16",
        "dot2acc_f32_bf16", "add_nc_u32", "lshlrev_b32", "and_b32"}) {
    table.like("v_dual_" + name, "v_" + name);
  }
}

void add_gfx11_load_and_store_names(OpcodeTable& table) {
  rename(table,
         {"flat_load_{}", "global_load_{}", "scratch_load_{}", "buffer_load_{}", "tbuffer_load_{}",
          "s_load_{}", "s_buffer_load_{}", "flat_store_{}", "global_store_{}", "scratch_store_{}",
          "buffer_store_{}", "tbuffer_store_{}"},
         {{"u8", "ubyte"},
          {"i8", "sbyte"},
          {"b8", "byte"},
          {"u16", "ushort"},
          {"i16", "sshort"},
          {"b16", "short"},
          {"b32", "dword"},
          {"b64", "dwordx2"},
          {"b96", "dwordx3"},
          {"b128", "dwordx4"},
          {"b256", "dwordx8"},
          {"b512", "dwordx16"},
          {"d16_u8", "ubyte_d16"},
          {"d16_i8", "sbyte_d16"},
          {"d16_b16", "short_d16"},
          {"d16_hi_u8", "ubyte_d16_hi"},
          {"d16_hi_i8", "sbyte_d16_hi"},
          {"d16_hi_b8", "byte_d16_hi"},
          {"d16_hi_b16", "short_d16_hi"},
          {"addtid_b32", "dword_addtid"},
          {"d16_format_x", "format_d16_x"},
          {"d16_format_xy", "format_d16_xy"},
          {"d16_format_xyz", "format_d16_xyz"},
          {"d16_format_xyzw", "format_d16_xyzw"},
          {"d16_hi_format_x", "format_d16_hi_x"}});
  rename(table,
         {"ds_{}_u8",         "ds_{}_i8",        "ds_{}_b8",         "ds_{}_u16",        "ds_{}_i16",
          "ds_{}_b16",        "ds_{}_b32",       "ds_{}_b64",        "ds_{}_b96",        "ds_{}_b128",
          "ds_{}_u8_d16",     "ds_{}_i8_d16",    "ds_{}_u16_d16",    "ds_{}_u8_d16_hi",  "ds_{}_i8_d16_hi",
          "ds_{}_u16_d16_hi", "ds_{}_b8_d16_hi", "ds_{}_b16_d16_hi", "ds_{}_addtid_b32", "ds_{}_rtn_b32",
          "ds_{}_rtn_b64"},
         {{"load", "read"},
          {"load_2addr", "read2"},
          {"load_2addr_stride64", "read2st64"},
          {"store", "write"},
          {"store_2addr", "write2"},
          {"store_2addr_stride64", "write2st64"},
          {"storexchg", "wrxchg"},
          {"storexchg_2addr", "wrxchg2"},
          {"storexchg_2addr_stride64", "wrxchg2st64"}});
}

void add_gfx11_atomic_names(OpcodeTable& table) {
  const Words stems{{"add_u", "add"},   {"sub_u", "sub"},        {"csub_u", "csub"}, {"inc_u", "inc"},
                    {"dec_u", "dec"},   {"min_u", "umin"},       {"max_u", "umax"},  {"min_i", "smin"},
                    {"max_i", "smax"},  {"and_b", "and"},        {"or_b", "or"},     {"xor_b", "xor"},
                    {"swap_b", "swap"}, {"cmpswap_b", "cmpswap"}};
  for (const auto& [later, earlier] : stems) {
    rename(
        table, kAtomics,
        {{fmt::format("{}32", later), earlier}, {fmt::format("{}64", later), fmt::format("{}_x2", earlier)}});
  }
}

void add_gfx12_names(OpcodeTable& table) {
  rename(table, {"s_{}_u32", "s_{}_i32"},
         {{"add_co", "add"},
          {"sub_co", "sub"},
          {"addk_co", "addk"},
          {"add_co_ci", "addc"},
          {"sub_co_ci", "subb"}});
  rename(table, {"v_{}_u64_u32", "v_{}_i64_i32"}, {{"mad_co", "mad"}});
  rename(table, kAtomics, {{"sub_clamp_u32", "csub"}});
  table.like("s_wait_alu", "s_waitcnt_depctr");
  for (const std::string name : {"max_num_f32", "min_num_f32"}) table.like("v_dual_" + name, "v_" + name);
}

}  // namespace

void add_later_names(OpcodeTable& table) {
  if (table.has(Feature::GFX10Insts)) add_gfx10_names(table);
  if (!table.has(Feature::GFX11Insts)) return;
  add_gfx11_scalar_names(table);
  add_gfx11_vector_names(table);
  add_gfx11_load_and_store_names(table);
  add_gfx11_atomic_names(table);
  if (table.has(Feature::GFX12Insts)) add_gfx12_names(table);
}

}  // namespace lanediff
