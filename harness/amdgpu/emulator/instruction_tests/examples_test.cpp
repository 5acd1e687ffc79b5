// Single results, worked out by hand or given as examples in chapter 12 of the manuals.

#include <gtest/gtest.h>

#include <algorithm>

#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

struct Example {
  // Reads v5 and v6, or s5 and s6, and writes v4 or s4.
  std::string code;
  u32 result;
  u32 first = 0;
  u32 second = 0;
};

void expect_examples(const std::vector<Example>& examples,
                     const Platforms& platforms = {
                         "gfx900", "gfx950", {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1201", 32}}) {
  std::vector<Script> scripts;
  for (const Example& example : examples) {
    const bool is_scalar = example.code.starts_with("s_");
    const auto set = [=](State& x, unsigned reg, u32 value) {
      std::fill_n(is_scalar ? &x.s[reg] : x.v[reg], is_scalar ? 1 : kMaxLanes, value);
    };
    scripts.push_back({example.code + (is_scalar ? "\ns_cmp_eq_u32 0, 1" : ""),
                       [=](State& x) { set(x, 4, 0), set(x, 5, example.first), set(x, 6, example.second); },
                       [=](State& x) { set(x, 4, example.result); }});
  }
  expect_scripts(scripts, platforms);
}

TEST(Instructions, IntegerExamples) {
  expect_examples({
      {"s_absdiff_i32 s4, s5, s6", 0x80000000, 0x80000000, 0},
      {"s_absdiff_i32 s4, s5, s6", 0x7fffffff, 0x80000000, 1},
      {"s_abs_i32 s4, s5", 0x80000000, 0x80000000},
      {"s_flbit_i32 s4, s5", 16, 0xffff3333},
      {"s_flbit_i32 s4, s5", ~0U, ~0U},
      {"s_ff0_i32_b32 s4, s5", 16, 0xfffeffff},
      {"v_ffbh_i32 v4, v5", 31, 0xfffffffe},
      {"v_ffbh_u32 v4, v5", 3, 0x100000ff},
      {"v_ffbl_b32 v4, v5", 3, 0xff000008},
  });
}

TEST(Instructions, SpecialValuesOfApproximateInstructions) {
  std::vector<Example> examples;
  // Infinity, 1 and the sign, in f32 and in f16.
  for (const auto& [type, infinity, one, minus] :
       {std::tuple{"f32", 0x7f800000U, 0x3f800000U, 0x80000000U}, {"f16", 0x7c00, 0x3c00, 0x8000}}) {
    const u32 twice = infinity & -infinity;
    const u32 nan = minus | infinity | twice / 2;
    const auto add = [&](const std::string& name, std::initializer_list<std::pair<u32, u32>> pairs) {
      for (const auto& [operand, result] : pairs)
        examples.push_back({"v_" + name + '_' + type + " v4, v5", result, operand});
    };
    add("exp", {{minus | infinity, 0}, {minus, one}, {infinity, infinity}});
    add("log", {{minus | infinity, nan},
                {minus | one, nan},
                {minus, minus | infinity},
                {one, 0},
                {infinity, infinity}});
    add("rcp", {{minus | infinity, minus},
                {minus | (one + twice), minus | (one - twice)},
                {minus, minus | infinity},
                {0, infinity}});
    add("rsq",
        {{minus | infinity, nan}, {minus, minus | infinity}, {one + 2 * twice, one - twice}, {infinity, 0}});
    add("sqrt",
        {{minus | infinity, nan}, {minus, minus}, {one + 2 * twice, one + twice}, {infinity, infinity}});
    add("sin", {{minus | infinity, nan},
                {minus | (infinity - 1), 0},
                {minus, minus},
                {one - 2 * twice, one},
                {infinity, nan}});
    add("cos", {{minus | infinity, nan},
                {minus | (infinity - 1), one},
                {minus, one},
                {one - 2 * twice, 0},
                {infinity, nan}});
  }
  expect_examples(examples);
}

// docs/errata.md gives the reasons.
TEST(Instructions, ConstantsOfNarrowOperands) {
  expect_examples({
      {"v_pk_add_f16 v4, v5, 1.0", 0x3c004000, 0x3c003c00},
      {"v_pk_add_f16 v4, v5, 1.0 op_sel_hi:[1,0]", 0x40004000, 0x3c003c00},
      {"v_pk_add_u16 v4, v5, 5", 0x00010006, 0x00010001},
      {"v_pk_add_u16 v4, v5, -2", 0x0000ffff, 0x00010001},
      {"v_pk_add_u16 v4, v5, 1.0", 0x3f810001, 0x00010001},
      {"v_mad_mix_f32 v4, v5, 2.0, 1.0 op_sel_hi:[1,0,0]", 0x40400000, 0x3c00},
      {"v_mad_mix_f32 v4, v5, 2.0, 1.0 op_sel_hi:[1,1,1]", 0x40400000, 0x3c00},
      {"v_fma_mix_f32 v4, v5, 2.0, 1.0 op_sel_hi:[1,1,0]", 0x40400000, 0x3c00},
  });
  expect_examples(
      {
          // v_add_u16 v4, 1.0, v5 and v_ldexp_f16 v4, v5, 1.0, which the assembler would encode otherwise.
          {".long 0x4c080af2", 7, 7},
          {".long 0xd1330004, 0x0001e505", 0x7c00, 0x3c00},
      },
      {"gfx900", "gfx950"});
}

}  // namespace
}  // namespace lanediff::oracle
