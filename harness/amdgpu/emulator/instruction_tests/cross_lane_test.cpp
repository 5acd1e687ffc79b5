#include <fmt/core.h>
#include <gtest/gtest.h>

#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

constexpr u64 kMasks[]{kAllLanes, 0, 0x9d3c'55aa'f00f'1e70, u64{1} << 45};
constexpr unsigned kA0 = State::kVectors;

// v4 gets v5 from the lane that `source_of` names, or 0 if that lane is off.
Script::Change gathers(const std::function<unsigned(const State&, unsigned lane)>& source_of) {
  return [=](State& x) {
    for (const unsigned lane : LanesOf(x.exec())) {
      const unsigned from = source_of(x, lane);
      x.v[4][lane] = bit(x.exec(), from) ? x.v[5][from] : 0;
    }
  };
}

Script::Change copies(unsigned to, unsigned from) {
  return [=](State& x) {
    for (const unsigned lane : LanesOf(x.exec())) x.v[to][lane] = x.v[from][lane];
  };
}

// Vega 7nm, section 12.13.1.
unsigned swizzled(unsigned lane, unsigned pattern) {
  const unsigned n = lane % 32;
  const unsigned mask = bits(pattern, 4, 0);
  const unsigned middle = bits(pattern, 9, 5);
  if (pattern >= 0xe000) return lane - n + (reversed(n, 5) >> count_ones(mask, 5) | (n & mask));
  if (pattern >= 0xc000)
    return lane - n + ((n & mask) | ((bit(pattern, 10) ? n - middle : n + middle) % 32 & ~mask));
  if (pattern >= 0x8000) return lane / 4 * 4 + field(pattern, lane % 4 * 2, 2);
  return lane - n + (((n & mask) | middle) ^ bits(pattern, 14, 10));
}

void add_permutes(std::vector<Script>& scripts, u64 exec) {
  // RDNA 1 to 3 keep each half of the wave to itself (RDNA3 and RDNA4, section 12.5.2).
  const auto lane_in_v6 = [](const State& x, unsigned lane) {
    const unsigned index = (x.v[6][lane] + 22) / 4;
    const bool has_halves = x.platform.is_rdna() && !x.platform.has(Feature::GFX12Insts);
    return has_halves ? lane / 32 * 32 + index % 32 : index % x.platform.lanes;
  };
  scripts.push_back({"ds_bpermute_b32 v4, v6, v5 offset:22", with_exec(exec), gathers(lane_in_v6)});
  scripts.push_back({"ds_bpermute_fi_b32 v4, v6, v5 offset:22", with_exec(exec), [=](State& x) {
                       for (const unsigned lane : LanesOf(x.exec()))
                         x.v[4][lane] = x.v[5][lane_in_v6(x, lane)];
                     }});
  scripts.push_back({"ds_permute_b32 v4, v6, v5 offset:22", with_exec(exec), [=](State& x) {
                       u32 arrived[kMaxLanes]{};
                       for (const unsigned lane : LanesOf(x.exec()))
                         arrived[lane_in_v6(x, lane)] = x.v[5][lane];
                       for (const unsigned lane : LanesOf(x.exec())) x.v[4][lane] = arrived[lane];
                     }});
  Random random("swizzles");
  for (unsigned i = 0; i < 64; ++i) {
    const unsigned pattern = i % 8 << 13 | random.below(1 << 13);
    scripts.push_back({fmt::format("ds_swizzle_b32 v4, v5 offset:{}", pattern), with_exec(exec),
                       gathers([=](const State&, unsigned lane) { return swizzled(lane, pattern); })});
  }
}

// RDNA3, section 16.12. op_sel holds DPP's bits for fetching from a lane that is off, and for reading it as
// 0.
void add_row_gathers(std::vector<Script>& scripts, u64 exec) {
  for (unsigned variant = 0; variant < 32; ++variant) {
    const bool fetches = bit(variant, 0), reads_zero = bit(variant, 1), crosses = bit(variant, 2);
    // With _var, each lane's select is in a VGPR (RDNA4, section 16.12).
    const bool is_in_place = bit(variant, 3), varies = bit(variant, 4);
    const auto effect = [=](State& x) {
      const State old = x;
      const u64 selects = u64{is_in_place ? 0xfedc0189 : x.s[9]} << 32 | x.s[7];
      for (const unsigned lane : LanesOf(x.exec())) {
        const unsigned from =
            (lane / 16 ^ crosses) * 16 + (varies ? x.v[6][lane] % 16 : field(selects, lane % 16 * 4, 4));
        const bool has_source = fetches || bit(exec, from);
        if (has_source || reads_zero) x.v[4 + is_in_place][lane] = has_source ? old.v[5][from] : 0;
      }
    };
    scripts.push_back({fmt::format("v_permlane{}16{}_b32 v{}, v5, {} op_sel:[{:d},{:d}]", crosses ? "x" : "",
                                   varies ? "_var" : "", 4 + is_in_place,
                                   varies        ? "v6"
                                   : is_in_place ? "s7, 0xfedc0189"
                                                 : "s7, s9",
                                   fetches, reads_zero),
                       with_exec(exec), effect});
  }
  scripts.push_back({"v_permlane64_b32 v5, v5", with_exec(exec), [=](State& x) {
                       const State old = x;
                       for (const unsigned lane : LanesOf(x.platform.lanes == 64 ? exec : 0))
                         x.v[5][lane] = old.v[5][(lane + 32) % 64];
                     }});
}

void add_half_swaps(std::vector<Script>& scripts, u64 exec) {
  for (unsigned variant = 0; variant < 8; ++variant) {
    const unsigned to = variant % 2, from = variant / 2 % 2, reg = 4 + variant / 4;
    scripts.push_back(
        {fmt::format("v_swap_b16 v4.{}, v{}.{}", "lh"[to], reg, "lh"[from]), with_exec(exec), [=](State& x) {
           for (const unsigned lane : LanesOf(x.exec())) {
             u8* first = reinterpret_cast<u8*>(&x.v[4][lane]) + 2 * to;
             std::swap_ranges(first, first + 2, reinterpret_cast<u8*>(&x.v[reg][lane]) + 2 * from);
           }
         }});
  }
}

std::vector<Script> cross_lane() {
  std::vector<Script> scripts;
  for (const u64 exec : kMasks) {
    const auto add = [&](const char* code, const Script::Change& effect) {
      scripts.push_back({code, with_exec(exec), effect});
    };
    add("v_readfirstlane_b32 s4, v5",
        [=](State& x) { x.s[4] = x.v[5][x.exec() == 0 ? 0 : lowest_one(exec, 64)]; });
    add("v_readlane_b32 s4, v5, 63", [](State& x) { x.s[4] = x.v[5][x.platform.lanes - 1]; });
    add("v_readlane_b32 s4, v5, s4", [](State& x) { x.s[4] = x.v[5][x.s[4] % x.platform.lanes]; });
    add("v_readlane_b32 vcc_hi, v5, m0",
        [](State& x) { x.s[kVcc + 1] = x.v[5][x.s[kM0] % x.platform.lanes]; });
    add("v_writelane_b32 v4, s4, m0", [](State& x) { x.v[4][x.s[kM0] % x.platform.lanes] = x.s[4]; });
    add("v_writelane_b32 v4, -2, 33", [](State& x) { x.v[4][33 % x.platform.lanes] = -2; });
    add("v_swap_b32 v4, v5", [=](State& x) {
      for (const unsigned lane : LanesOf(x.exec())) std::swap(x.v[4][lane], x.v[5][lane]);
    });
    add("v_accvgpr_read_b32 v4, a5", copies(4, kA0 + 5));
    add("v_accvgpr_write_b32 a4, v5", copies(kA0 + 4, 5));
    add("v_accvgpr_mov_b32 a4, a5", copies(kA0 + 4, kA0 + 5));
    add("v_accvgpr_write_b32 a4, -2.0", [=](State& x) {
      for (const unsigned lane : LanesOf(x.exec())) x.v[kA0 + 4][lane] = 0xc0000000;
    });
    for (unsigned halves = 0; halves < 4; ++halves) {
      scripts.push_back(
          {fmt::format("v_pk_mov_b32 v[4:5], v[4:5], s[6:7] op_sel:[{},{}]", halves % 2, halves / 2),
           with_exec(exec), [=](State& x) {
             copies(4, 4 + halves % 2)(x);
             for (const unsigned lane : LanesOf(x.exec())) x.v[5][lane] = x.s[6 + halves / 2];
           }});
    }
    add_permutes(scripts, exec);
    add_row_gathers(scripts, exec);
    add_half_swaps(scripts, exec);
  }
  return scripts;
}

const TestedCode kTested = tested_by(cross_lane);

TEST(Instructions, MovesBetweenLanesAndFiles) { expect_scripts(cross_lane()); }

}  // namespace
}  // namespace lanediff::oracle
