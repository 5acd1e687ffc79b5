// WMMA (RDNA3, section 7.9). The layout is that of AMD's Matrix Instruction Calculator, which the manual
// names.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "emulator/instruction_tests/aligned_dot_rule.h"
#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/operands.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

constexpr unsigned kA = 0, kB = 8, kC = 16;

struct Product {
  std::string sum_type;
  std::string factor_type;
  unsigned lanes;
  unsigned result = 24;
  // A bit for each source.
  unsigned neg_lo = 0;
  unsigned neg_hi = 0;
  bool is_high = false;
  bool clamps = false;
  bool adds_constant = false;

  Kind sum() const { return Kind::named(sum_type); }
  Kind factor() const { return Kind::named(factor_type.substr(sum().is_float() ? 0 : 1)); }

  std::string code() const {
    const auto list = [](unsigned bits) {
      return fmt::format("[{},{},{}]", bits % 2, bits / 2 % 2, bits / 4);
    };
    const unsigned dwords = factor().width / 2;
    return fmt::format("v_wmma_{}_16x16x16_{} {}, {}, {}, {}{} neg_lo:{}{}{}", sum_type, factor_type,
                       register_text('v', result, 256 / lanes), register_text('v', kA, dwords),
                       register_text('v', kB, dwords),
                       !adds_constant     ? register_text('v', kC, 256 / lanes)
                       : sum().is_float() ? "2.0"
                                          : "2",
                       is_high ? " op_sel:[0,0,1]" : "", list(neg_lo),
                       neg_hi != 0 ? " neg_hi:" + list(neg_hi) : "", clamps ? " clamp" : "");
  }

  void prepare(State& x) const {
    Random random(code());
    x.set_pair(kExec, pointed_exec(random));
    x.mode = random.below(256);
    const auto word_of = [&](const Kind& kind) -> u32 {
      if (!kind.is_float()) return kind.width == 32 ? pointed_value(kind, random) : random();
      const auto number = [&] { return kind.format.from(random.below(100) / 4.0 - 12); };
      return kind.width == 32 ? number() : number() << 16 | number();
    };
    const Kind factors = factor();
    const Kind sums = sum();
    for (unsigned reg = 0; reg < kC + 8; ++reg) {
      for (unsigned lane = 0; lane < lanes; ++lane)
        x.v[reg][lane] = reg >= kC ? word_of(sums) : lane < 16 ? word_of(factors) : x.v[reg][lane - 16];
    }
  }

  // A[i][k] is item k of lane i, and B[k][j] item k of lane j.
  std::vector<double> factors_of(const State& x, unsigned source) const {
    const Kind kind = factor();
    std::vector<double> items;
    for (unsigned n = 0; n < 256; ++n) {
      const unsigned at = n % 16 * kind.width;
      const u32 word = x.v[(source == 0 ? kA : kB) + at / 32][n / 16];
      const bool neg = bit(kind.is_float() && n % 2 == 1 ? neg_hi : neg_lo, source);
      items.push_back(kind.is_float()
                          ? kind.format.value(word >> at % 32) * (neg ? -1 : 1)
                          : static_cast<double>((neg ? signed_field : field)(word, at % 32, kind.width)));
    }
    return items;
  }

  static double with_pair(const Kind& factors, const Kind& sums, double total, const double* a,
                          const double* b) {
    const FloatFormat& in = factors.format;
    const FloatFormat& out = sums.format;
    if (!sums.is_float()) return total + a[0] * b[0] + a[1] * b[1];
    const auto pair = [&](const double* two) { return std::array{in.from(two[0]), in.from(two[1])}; };
    return out.value(packed_sum(out, aligned_sum(in, pair(a), pair(b), out, out.from(total))));
  }

  void apply(State& x) const {
    const std::vector<double> a = factors_of(x, 0);
    const std::vector<double> b = factors_of(x, 1);
    const Kind kind = sum();
    const Kind factors = factor();
    const unsigned shift = is_high ? 16 : 0;
    for (unsigned i = 0; i < 16; ++i) {
      for (unsigned j = 0; j < 16; ++j) {
        const unsigned reg = i / (lanes / 16);
        const unsigned lane = 16 * i % lanes + j;
        const u32 held = x.v[kC + reg][lane];
        double total = adds_constant     ? 2
                       : kind.is_float() ? kind.format.value(held >> shift)
                                         : static_cast<i32>(held);
        if (bit(neg_hi, 2)) total = std::fabs(total);
        if (bit(neg_lo, 2)) total = -total;
        for (unsigned k = 0; k < 16; k += 2) {
          total = with_pair(factors, kind, total, &a[16 * i + k], &b[16 * j + k]);
          if (clamps && (factors.width == 8 || k % 4 == 2))
            total = static_cast<double>(kind.saturated(static_cast<Wide>(total)));
        }
        const u32 bits = kind.is_float() ? kind.format.from(total) : static_cast<Wide>(total);
        u32& word = x.v[result + reg][lane];
        word = (word & ~(low_bits(kind.width) << shift)) | bits << shift;
      }
    }
  }
};

std::vector<Script> products() {
  std::vector<Script> scripts;
  Random random("products");
  for (const auto& [sum, factor] : {std::pair{"f32", "f16"},
                                    {"f32", "bf16"},
                                    {"f16", "f16"},
                                    {"bf16", "bf16"},
                                    {"i32", "iu8"},
                                    {"i32", "iu4"}}) {
    for (unsigned round = 0; round < 16; ++round) {
      Product product{sum, factor, round % 2 == 0 ? 32U : 64U};
      const Kind kind = product.sum();
      if (round >= 2) {
        if (random.one_in(2)) product.result = kC;
        product.adds_constant = round >= 12;
        product.neg_lo = random.below(kind.is_float() && !product.adds_constant ? 8 : 4);
        product.neg_hi = !kind.is_float() ? 0 : random.below(product.adds_constant ? 4 : 8);
        product.is_high = kind.width == 16 && random.one_in(2);
        product.clamps = !kind.is_float() && random.one_in(2);
      }
      scripts.push_back({product.code(),
                         [=](State& x) { product.prepare(x); },
                         [=](State& x) { product.apply(x); },
                         {.without = {Feature::GFX12Insts}}});
    }
  }
  return scripts;
}

const TestedCode kTested = tested_by(products);

TEST(Instructions, WaveMatrixProducts) { expect_scripts(products()); }

TEST(Instructions, WaveMatrixProductsNeedRepeatedFactors) {
  const Product product{"f32", "f16", 64};
  const auto spoil = [=](State& x) { product.prepare(x), x.v[kB + 7][63] ^= 1; };
  EXPECT_THAT(refusal_of({"gfx1100", 64}, product.code(), spoil), testing::HasSubstr("every 16 lanes"));
}

}  // namespace
}  // namespace lanediff::oracle
