#include "isa/opcode_survey.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "isa/decoder.h"

namespace lanediff {
namespace {

using Support = SurveyedOpcode::Support;

const SurveyedOpcode* find(const std::vector<SurveyedOpcode>& survey, const std::string& name) {
  const auto found = std::ranges::find(survey, name, &SurveyedOpcode::name);
  return found == survey.end() ? nullptr : &*found;
}

// The lists hold the mnemonics in Debian 12's rocSPARSE and rocRAND.
TEST(OpcodeSurvey, SupportsEverythingInShippedLibraries) {
  for (const std::string target : {"gfx900", "gfx90a", "gfx1030"}) {
    const std::vector<SurveyedOpcode> survey = survey_opcodes({target});
    std::ifstream names(LANEDIFF_SOURCE_DIR "/harness/amdgpu/isa/testdata/shipped-" + target + ".txt");
    unsigned count = 0;
    for (std::string name; names >> name; ++count) {
      const SurveyedOpcode* opcode = find(survey, name);
      EXPECT_TRUE(opcode != nullptr && opcode->support != Support::Unsupported) << target << ' ' << name;
    }
    EXPECT_GT(count, 200);
  }
}

TEST(OpcodeSurvey, SupportsNearlyEveryComputeOpcode) {
  using Names = std::vector<std::string>;
  const Names of_rdna{"s_sethalt", "s_setkill", "s_subvector_loop_begin", "s_subvector_loop_end"};
  const std::map<std::string, Names> unsupported{
      {"gfx803", {"s_cbranch_g_fork", "s_cbranch_i_fork", "s_cbranch_join", "s_sethalt", "s_setkill"}},
      {"gfx1012",
       {"s_get_waveid_in_workgroup", "s_sethalt", "s_setkill", "s_subvector_loop_begin",
        "s_subvector_loop_end"}},
      {"gfx1030", of_rdna},
      {"gfx1100", of_rdna},
      {"gfx1151", of_rdna},
      {"gfx1201",
       {"s_alloc_vgpr", "s_barrier_init", "s_barrier_join", "s_barrier_leave", "s_sethalt", "s_setkill"}}};
  for (const auto& [target, expected] : unsupported) {
    std::vector<std::string> lacking;
    unsigned count = 0;
    for (const SurveyedOpcode& opcode : survey_opcodes({target})) {
      count += opcode.is_compute;
      if (opcode.is_compute && opcode.support == Support::Unsupported) lacking.push_back(opcode.name);
    }
    EXPECT_GT(count, target == "gfx803" ? 800 : 1000) << target;
    EXPECT_EQ(lacking, expected) << target;
  }
}

TEST(OpcodeSurvey, FindsOpcodesThatDecodeOnlyWithCertainFields) {
  const std::vector<SurveyedOpcode> vega = survey_opcodes({"gfx900"});
  for (const char* name : {"v_nop", "v_madak_f32", "v_writelane_b32", "s_memtime", "s_setreg_imm32_b32",
                           "ds_gws_init", "buffer_store_lds_dword", "image_gather4", "exp"}) {
    EXPECT_NE(find(vega, name), nullptr) << name;
  }
  const std::vector<SurveyedOpcode> cdna4 = survey_opcodes({"gfx950"});
  for (const char* name : {"v_accvgpr_read_b32", "v_accvgpr_mov_b32", "global_load_lds_dwordx4",
                           "v_mfma_scale_f32_16x16x128_f8f6f4"}) {
    EXPECT_NE(find(cdna4, name), nullptr) << name;
    EXPECT_EQ(find(vega, name), nullptr) << name;
  }
  const std::vector<SurveyedOpcode> rdna4 = survey_opcodes({"gfx1201"});
  for (const char* name : {"v_mov_b16", "v_swap_b16", "tbuffer_load_format_x", "s_prefetch_inst_pc_rel",
                           "scratch_load_block", "v_dual_max_num_f32"})
    EXPECT_NE(find(rdna4, name), nullptr) << name;
}

TEST(OpcodeSurvey, ClassifiesAndSorts) {
  const std::vector<SurveyedOpcode> survey = survey_opcodes({"gfx900"});
  EXPECT_TRUE(std::ranges::is_sorted(survey, {}, &SurveyedOpcode::name));
  for (const SurveyedOpcode& opcode : survey) EXPECT_EQ(mnemonic_of(opcode.example), opcode.name);
  EXPECT_EQ(find(survey, "v_add_f32")->support, Support::Exact);
  EXPECT_EQ(find(survey, "v_rcp_f32")->support, Support::Approximate);
  EXPECT_EQ(find(survey, "image_load")->support, Support::Unsupported);
  EXPECT_TRUE(find(survey, "v_exp_f32")->is_compute);
  EXPECT_FALSE(find(survey, "image_load")->is_compute);
}

}  // namespace
}  // namespace lanediff
