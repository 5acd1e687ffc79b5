// Vega 7nm, sections 3.6.1 and 6.6; RDNA3, sections 3.3.2.2 and 7.8.

#include <gtest/gtest.h>

#include <algorithm>

#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

enum Indexed : u32 { kSource0 = 1, kSource1 = 2, kSource2 = 4, kResult = 8 };

Script::Change with_m0(u32 m0) {
  return [=](State& x) { x.s[kM0] = m0; };
}

// Small whole floats in v4 and up, on which float arithmetic is exact.
Script::Change indexing(u32 operands, u32 index) {
  return [=](State& x) {
    x.mode |= mode::kGprIndexing;
    x.s[kM0] = operands << 12 | index;
    for (unsigned reg = 4; reg < State::kVectors; ++reg)
      std::fill_n(x.v[reg], kMaxLanes, std::bit_cast<u32>(static_cast<float>(reg)));
  };
}

Script::Change sets(unsigned reg, float value) {
  return [=](State& x) { std::fill_n(x.v[reg], kMaxLanes, std::bit_cast<u32>(value)); };
}

std::vector<Script> scalar_indexing() {
  return {
      {"s_movrels_b32 s4, s8", with_m0(9), [](State& x) { x.s[4] = x.s[17]; }},
      {"s_movrels_b64 s[4:5], s[8:9]", with_m0(10), [](State& x) { x.set_pair(4, x.pair(18)); }},
      {"s_movreld_b32 s4, s8", with_m0(9), [](State& x) { x.s[13] = x.s[8]; }},
      {"s_movreld_b64 s[4:5], s[8:9]", with_m0(10), [](State& x) { x.set_pair(14, x.pair(8)); }},
      {"s_movrels_b32 s4, s8", with_m0(0xfffffff0), [](State& x) { x.s[4] = x.s[0]; }},
      {"s_movreld_b32 s4, s8", with_m0(120), nothing},
      {"s_mov_b32 m0, 3\ns_movrels_b32 s4, s8\ns_mov_b32 s5, s8", nothing,
       [](State& x) { x.s[kM0] = 3, x.s[4] = x.s[11], x.s[5] = x.s[8]; }},
      {"s_movrelsd_2_b32 s5, s7", with_m0(0xfc14fc0a), [](State& x) { x.s[25] = x.s[17]; }},
      {"s_set_gpr_idx_on s4, gpr_idx(SRC0,DST)", [](State& x) { x.s[4] = 0x1234, x.s[kM0] = 0xffffffff; },
       [](State& x) { x.s[kM0] = 0xffff9f34, x.mode |= mode::kGprIndexing; }},
      {"s_set_gpr_idx_idx 0x1234", with_m0(0xffffffff), [](State& x) { x.s[kM0] = 0xffffff34; }},
      {"s_set_gpr_idx_mode gpr_idx(SRC1)", with_m0(0xffffffff), [](State& x) { x.s[kM0] = 0xffff2fff; }},
      {"s_set_gpr_idx_off", indexing(kResult, 1), [](State& x) { x.mode &= ~mode::kGprIndexing; }},
  };
}

std::vector<Script> vector_indexing() {
  std::vector<Script> scripts;
  for (u32 operands = 0; operands < 16; ++operands) {
    const auto at = [=](unsigned reg, Indexed operand) { return reg + ((operands & operand) != 0 ? 10 : 0); };
    const auto add = [&](const char* code, unsigned value) {
      scripts.push_back({code, indexing(operands, 10), sets(at(4, kResult), static_cast<float>(value))});
    };
    add("v_fma_f32 v4, v5, v6, v7", at(5, kSource0) * at(6, kSource1) + at(7, kSource2));
    add("v_fma_f32 v4, 2.0, v6, 1.0", 2 * at(6, kSource1) + 1);
    add("v_mac_f32 v4, v5, v6", at(5, kSource0) * at(6, kSource1) + at(4, kResult));
    add("v_madak_f32 v4, v5, v6, 0x41000000", at(5, kSource0) * at(6, kSource1) + 8);
    add("v_madmk_f32 v4, v5, 0x41000000, v6", at(5, kSource0) * 8 + at(6, kSource2));
    scripts.push_back({"v_readlane_b32 s4, v5, 3", indexing(operands, 10),
                       [=](State& x) { x.s[4] = x.v[at(5, kSource0)][3]; }});
    scripts.push_back({"v_writelane_b32 v4, s4, 3", indexing(operands, 10),
                       [=](State& x) { x.v[at(4, kResult)][3] = x.s[4]; }});
  }
  scripts.push_back({"v_mov_b32 v4, v5", indexing(kSource0, 200),
                     [](State& x) { std::copy_n(x.v[0], kMaxLanes, x.v[4]); }});
  scripts.push_back({"v_mov_b32 v4, v5", indexing(kResult, 200), nothing});
  scripts.push_back(
      {"s_set_gpr_idx_on 2, gpr_idx(SRC0)\nv_mov_b32 v4, v5\ns_set_gpr_idx_off\nv_mov_b32 v6, v5", with_m0(0),
       [](State& x) {
         x.s[kM0] = 0x1002;
         std::copy_n(x.v[7], kMaxLanes, x.v[4]);
         std::copy_n(x.v[5], kMaxLanes, x.v[6]);
       }});
  return scripts;
}

std::vector<Script> relative_moves() {
  std::vector<Script> scripts;
  const auto add = [&](const char* code, u32 m0, const std::function<void(State&, unsigned lane)>& each) {
    scripts.push_back({code, [=](State& x) { x.s[kM0] = m0, x.set_pair(kExec, 0x0ff0'1234'8765'f00f); },
                       [=](State& x) {
                         for (const unsigned lane : LanesOf(x.exec())) each(x, lane);
                       }});
  };
  const auto moves = [](unsigned to, unsigned from) {
    return [=](State& x, unsigned lane) { x.v[to][lane] = x.v[from][lane]; };
  };
  constexpr u32 kTwentyAndTen = 0xfc14fc0a;
  add("v_movreld_b32 v5, v7", 10, moves(15, 7));
  add("v_movreld_b32_e64 v5, s7", 10, [](State& x, unsigned lane) { x.v[15][lane] = x.s[7]; });
  add("v_movreld_b32 v5, m0", 10, [](State& x, unsigned lane) { x.v[15][lane] = 10; });
  add("v_movrels_b32 v5, v7", 10, moves(5, 17));
  add("v_movrelsd_b32 v5, v7", 10, moves(15, 17));
  add("v_movrelsd_2_b32 v5, v7", kTwentyAndTen, moves(25, 17));
  add("v_swaprel_b32 v5, v7", kTwentyAndTen,
      [](State& x, unsigned lane) { std::swap(x.v[25][lane], x.v[17][lane]); });
  add("v_movrelsd_b32_dpp v5, v7 row_xmask:1 fi:1", 10,
      [](State& x, unsigned lane) { x.v[15][lane] = x.v[17][lane ^ 1]; });
  add("v_movreld_b32_sdwa v5, v7 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_0", 10,
      [](State& x, unsigned lane) { x.v[15][lane] = x.v[7][lane] << 16 | (x.v[15][lane] & 0xffff); });
  // Past the last register, a source is v0 and a result is dropped.
  add("v_movrels_b32 v5, v7", 25, moves(5, 0));
  add("v_movrels_b32 v5, v7", ~0U, moves(5, 0));
  add("v_movreld_b32 v5, v7", 27, moves(5, 5));
  add("v_swaprel_b32 v5, v7", 25, moves(5, 5));
  add("v_swaprel_b32 v5, v7", 27 << 16, moves(5, 5));
  return scripts;
}

const TestedCode kScalar = tested_by(scalar_indexing);
const TestedCode kVector = tested_by(relative_moves);

TEST(Instructions, ScalarIndexing) { expect_scripts(scalar_indexing()); }
TEST(Instructions, VectorIndexing) { expect_scripts(vector_indexing(), platforms_where(kBeforeRdna)); }
TEST(Instructions, RelativeVectorMoves) { expect_scripts(relative_moves()); }

}  // namespace
}  // namespace lanediff::oracle
