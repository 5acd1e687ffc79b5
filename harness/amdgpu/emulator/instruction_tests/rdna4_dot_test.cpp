// RDNA 4's float dot products (sections 7.7 and 16.10).

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "emulator/instruction_tests/grouped_dot_rule.h"
#include "emulator/instruction_tests/operands.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

// Of v0, v1 and v2, into v2.
struct Dot {
  std::string code;
  std::array<std::string, 2> types;
  Kind sum = Kind::named("f32");
  // The signs that its modifiers flip in each source, and the one that they clear in the last.
  std::array<u32, 3> flipped{};
  u32 cleared = 0;

  unsigned width() const { return types[0].ends_with("16") ? 16 : 8; }

  void prepare(State& x, Random random) const {
    if (random.one_in(2)) x.set_pair(kExec, pointed_exec(random));
    x.mode = random.below(256) | (random.one_in(2) ? mode::kF16Overflow : 0);
    for (unsigned lane = 0; lane < x.platform.lanes; ++lane) {
      for (unsigned i = 0; i < 2; ++i) {
        const bool is_edge = width() == 16 && lane % 2 == 0;
        const auto edge = [&] { return pointed_value(Kind::named(types[i]), random); };
        x.v[i][lane] = is_edge ? edge() << 16 | edge() : pointed_factors(types[i], random);
      }
      x.v[2][lane] = pointed_value(sum, random);
    }
  }

  void apply(State& x) const {
    for (const unsigned lane : LanesOf(x.exec())) {
      const auto factor = [&](unsigned i, unsigned low) {
        return GroupedFactor(types[i], (x.v[i][lane] ^ flipped[i]) >> low);
      };
      std::vector<GroupedProduct> products;
      for (unsigned low = 0; low < 32; low += width()) products.push_back({factor(0, low), factor(1, low)});
      x.v[2][lane] = grouped_sum(products, width(), sum.format, (x.v[2][lane] & ~cleared) ^ flipped[2],
                                 (x.mode & mode::kF16Overflow) != 0);
    }
  }
};

std::vector<Dot> dots() {
  constexpr u32 kLow = 0x8000, kHigh = 0x80000000;
  const Kind single = Kind::named("f32");
  std::vector<Dot> all;
  for (const std::string type : {"f16", "bf16"}) {
    const std::string plain = fmt::format("v_dot2_f32_{} v2, v0, v1, v2", type);
    all.push_back({plain, {type, type}});
    all.push_back(
        {plain + " neg_lo:[1,0,1] neg_hi:[0,1,1]", {type, type}, single, {kLow, kHigh, kHigh}, kHigh});
    all.push_back(
        {fmt::format("v_dual_dot2acc_f32_{} v2, v0, v1 :: v_dual_mov_b32 v7, v7", type), {type, type}});
    all.push_back({fmt::format("v_dot2_{0}_{0} v2.l, v0, v1, v2.l", type), {type, type}, Kind::named(type)});
  }
  for (const char* a : {"fp8", "bf8"}) {
    for (const char* b : {"fp8", "bf8"}) {
      const std::string plain = fmt::format("v_dot4_f32_{}_{} v2, v0, v1, v2", a, b);
      all.push_back({plain, {a, b}});
      all.push_back({plain + " neg_lo:[0,0,1]", {a, b}, single, {0, 0, kHigh}});
      all.push_back({plain + " neg_lo:[0,0,1] neg_hi:[0,0,1]", {a, b}, single, {0, 0, kHigh}, kHigh});
    }
  }
  return all;
}

std::vector<Script> scripts() {
  std::vector<Script> all;
  for (const Dot& dot : dots()) {
    for (unsigned round = 0; round < 8; ++round) {
      const Random random(dot.code + std::to_string(round));
      all.push_back(
          {dot.code, [=](State& x) { dot.prepare(x, random); }, [=](State& x) { dot.apply(x); }, kRdna4});
    }
  }
  return all;
}

const TestedCode kTested = tested_by(scripts);

TEST(Instructions, Rdna4DotProducts) { expect_scripts(scripts(), platforms_where(kRdna4)); }

TEST(Instructions, FloatsOf8BitsTakeALiteralButNoInlineConstant) {
  const Platform platform("gfx1201", 32);
  EXPECT_THAT(refusal_of(platform, "v_dot4_f32_fp8_fp8 v2, v0, 56, v2", nothing),
              testing::HasSubstr("inline"));
  EXPECT_EQ(refusal_of(platform, "v_dot4_f32_fp8_fp8 v2, v0, 0x3838, 1.0", nothing), "");
}

}  // namespace
}  // namespace lanediff::oracle
