#include "devices/probe_choice.h"

#include <regex>

#include "isa/decoder.h"
#include "isa/opcode_survey.h"

namespace lanediff {
namespace {

// Samples of the forms and modifiers.
struct Sample {
  const char* text;
  SubtargetPredicate subtargets;
};

constexpr SubtargetPredicate kBeforeGfx10{.without = {Feature::GFX10Insts}};
constexpr SubtargetPredicate kGfx9Only{{Feature::GFX9Insts}, {Feature::GFX10Insts}};
constexpr SubtargetPredicate kGfx9Plus{{Feature::GFX9Insts}};
constexpr SubtargetPredicate kBeforeGfx11{.without = {Feature::GFX11Insts}};
constexpr SubtargetPredicate kGfx10Plus{{Feature::GFX10Insts}};
constexpr SubtargetPredicate kGfx11Plus{{Feature::GFX11Insts}};

constexpr Sample kSamples[]{
    {"v_add_f32_dpp v0, v0, v0 quad_perm:[2,3,1,1]"},
    {"v_sub_f32_dpp v0, v0, v0 row_shl:3 bank_mask:0x6"},
    {"v_subrev_f32_dpp v0, v0, v0 row_shr:2 bound_ctrl:0"},
    {"v_subrev_u32_dpp v0, v0, v0 row_shr:2 bound_ctrl:0", kGfx9Only},
    {"v_mov_b32_dpp v0, v0 row_ror:5 row_mask:0xa"},
    {"v_mov_b32_dpp v0, v0 row_mirror"},
    {"v_mov_b32_dpp v0, v0 row_half_mirror"},
    {"v_mov_b32_dpp v0, v0 wave_shl:1", kBeforeGfx10},
    {"v_mov_b32_dpp v0, v0 wave_ror:1", kBeforeGfx10},
    {"v_mov_b32_dpp v0, v0 row_bcast:15", kBeforeGfx10},
    {"v_mov_b32_dpp v0, v0 row_bcast:31", kBeforeGfx10},
    {"v_mov_b32_dpp v0, v0 row_share:9", kGfx10Plus},
    {"v_mov_b32_dpp v0, v0 row_xmask:6 bound_ctrl:1", kGfx10Plus},
    {"v_mov_b32_dpp v0, v0 row_shl:2 fi:1", kGfx10Plus},
    {"v_mov_b32_dpp v0, v0 row_shr:2 bound_ctrl:1 fi:1", kGfx10Plus},
    {"v_mov_b32_dpp v0, v0 dpp8:[7,0,0,3,5,1,2,6]", kGfx10Plus},
    {"v_permlanex16_b32 v0, v0, s0, 0x12345678 op_sel:[0,1]", kGfx10Plus},
    {"v_fma_f32_e64_dpp v0, -v0, v0, |v0| dpp8:[1,1,6,3,2,7,0,4] fi:1", kGfx11Plus},
    {"v_cmp_lt_u32_dpp vcc_lo, v0, v0 row_shl:1", kGfx11Plus},
    {"v_mul_u32_u24_sdwa v0, sext(v0), v0 dst_sel:BYTE_2 dst_unused:UNUSED_SEXT src0_sel:BYTE_1 "
     "src1_sel:WORD_1",
     kBeforeGfx11},
    {"v_mul_f16_sdwa v0, -v0, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_0",
     kBeforeGfx11},
    {"v_mul_f16_sdwa v0, v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD",
     kBeforeGfx11},
    {"v_xor_b16 v0.h, v0.l, v0.h", kGfx11Plus},
    {"v_not_b16_e32 v0.h, v0.h", kGfx11Plus},
    {"v_add_f32_e64 v0, -|v0|, v0 clamp"},
    {"v_add_u32_e64 v0, v0, v0 clamp", kGfx9Only},
    {"v_add_nc_u32_e64 v0, v0, 0x80001234 clamp", kGfx10Plus},
    {"v_mad_i16 v0, v0, v0, v0 op_sel:[1,0,1,1] clamp", kGfx9Plus},
    {"v_pk_fma_f16 v0, v0, v0, v0 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_lo:[0,1,0] neg_hi:[0,0,1]", kGfx9Plus},
    {"v_pk_add_i16 v0, v0, 7 clamp", kGfx9Plus},
    {"v_dot2_f32_f16 v0, v0, 2.0, v0 clamp", {{Feature::GFX10Insts, Feature::Dot10Insts}}},
    {"v_dot4_i32_iu8 v0, v0, v0, v0 neg_lo:[1,0,0] clamp", kGfx11Plus},
    {"ds_swizzle_b32 v0, v0 offset:0x041f"}};

bool can_probe(const Opcode& opcode) {
  // What depends on where the code lies, on the hardware's state or on M0, and what is not defined for all
  // operands: sparse matrices, and conversions to formats that have no NaN.
  static const std::regex kUnfit(
      "getpc|etreg|gpr_idx|vskip|memtime|memrealtime|sendmsg|screen_partition|smfmac|swmmac|"
      "cvt.*_[bf][fp][46]_");
  if (opcode.control != Control::None || std::regex_search(opcode.name, kUnfit)) return false;
  for (const Trait trait :
       {Trait::ReadsM0, Trait::WritesM0, Trait::WritesMode, Trait::RelativeSource, Trait::RelativeResult}) {
    if (opcode.has(trait)) return false;
  }
  const MemoryOperation& memory = opcode.memory;
  if (memory.kind == MemoryOperation::Kind::None)
    return opcode.result.dwords != 0 || opcode.writes_flag || opcode.routing != Routing::None;
  return (opcode.name.starts_with("global_") || opcode.name.starts_with("ds_")) && !memory.to_lds &&
         memory.lds_address == MemoryOperation::LdsAddress::Vector &&
         memory.variant == MemoryOperation::Variant::Plain;
}

}  // namespace

std::vector<std::string> instructions_to_probe(const Target& target) {
  const Subtarget& subtarget = subtarget_of(target);
  std::vector<std::string> examples;
  for (const auto& [text, subtargets] : kSamples) {
    if (subtargets.holds_for(subtarget)) examples.emplace_back(text);
  }
  for (const SurveyedOpcode& surveyed : survey_opcodes(target)) {
    if (surveyed.support != SurveyedOpcode::Support::Unsupported &&
        can_probe(*find_opcode(surveyed.name, subtarget)))
      examples.push_back(surveyed.example);
  }
  return examples;
}

}  // namespace lanediff
