// WMMA and SWMMAC (RDNA4, section 7.12). The layouts are those that AMD's Matrix Instruction Calculator
// prints.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/grouped_dot_rule.h"
#include "emulator/instruction_tests/operands.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

using testing::HasSubstr;

constexpr unsigned kA = 0, kIndices = 7, kB = 8, kC = 16;

// For each bit of an element's number in its line, by how many lanes or bits that moves it.
class Layout {
 public:
  Layout(const char* text) {
    std::istringstream words(text);
    char unit = 0;
    for (unsigned step = 0; words >> unit >> step;)
      steps_.push_back(unit == 'l' ? Place{step, 0} : Place{0, step});
  }

  unsigned length() const { return 1 << steps_.size(); }
  // Of each lane.
  unsigned bits(unsigned width) const { return place(length() - 1).bit + width; }

  u32 get(const State& x, unsigned reg, unsigned line, unsigned n, unsigned width) const {
    return field(x.v[reg + place(n).bit / 32][line + place(n).lane], place(n).bit % 32, width);
  }
  void set(State& x, unsigned reg, unsigned line, unsigned n, unsigned width, u32 value) const {
    const u32 change = (get(x, reg, line, n, width) ^ value) & low_bits(width);
    x.v[reg + place(n).bit / 32][line + place(n).lane] ^= change << place(n).bit % 32;
  }

 private:
  struct Place {
    unsigned lane = 0;
    unsigned bit = 0;
  };

  Place place(unsigned n) const {
    Place sum;
    for (size_t i = 0; i < steps_.size(); ++i) {
      if (bit(n, i)) sum = {sum.lane + steps_[i].lane, sum.bit + steps_[i].bit};
    }
    return sum;
  }

  std::vector<Place> steps_;
};

struct Shape {
  unsigned width;
  unsigned lanes;
  // Of A as it is stored, and of a dense product's B.
  Layout stored;
  Layout sparse_b;
  Layout indices;
};

const std::vector<Shape>& shapes() {
  static const std::vector<Shape> all{
      {16, 32, "b16 b32 l16 b64", "b16 b32 b64 l16 b128", "b2 b4 l16 b8"},
      {16, 64, "b16 b32 l16 l32", "b16 b32 b64 l16 l32", "b2 b4 l16 l32"},
      {8, 32, "b8 b16 b32 l16", "b8 b16 b32 b64 l16", "b2 b4 b8 l16"},
      {8, 64, "b8 b16 l32 l16", "b8 b16 b32 l32 l16", "b2 b4 l32 l16"},
      {4, 32, "b4 b8 b16 l16", "b4 b8 b16 b32 l16", "b2 b4 b8 l16"},
      {4, 64, "b4 b8 b16 l16", "b4 b8 b16 l32 l16", "b2 b4 b8 l16"},
      {4, 32, "b4 b8 b16 b32 l16", "b4 b8 b16 b32 b64 l16", "b2 b4 b8 b16 l16"},
      {4, 64, "b4 b8 b16 l32 l16", "b4 b8 b16 b32 l32 l16", "b2 b4 b8 l32 l16"}};
  return all;
}

struct Product {
  std::string sum_type;
  std::array<std::string, 2> types;
  Shape shape;
  bool is_sparse = false;
  unsigned result = 24;
  // A bit for each source.
  unsigned neg_lo = 0;
  unsigned neg_hi = 0;
  unsigned key = 0;
  bool clamps = false;
  bool adds_constant = false;
  Kind sum = Kind::named(sum_type);
  Layout sums = sum.width == 32 ? Layout(shape.lanes == 32 ? "b32 b64 b128 l16" : "b32 b64 l32 l16")
                                : Layout(shape.lanes == 32 ? "b16 b32 b64 l16" : "b16 b32 l32 l16");

  const Layout& of_b() const { return is_sparse ? shape.sparse_b : shape.stored; }
  unsigned c() const { return is_sparse ? result : kC; }

  std::string code() const {
    const auto list = [](const char* name, unsigned bits) {
      return bits == 0 ? "" : fmt::format(" {}:[{},{},{}]", name, bits % 2, bits / 2 % 2, bits / 4);
    };
    const auto text = [](unsigned reg, const Layout& layout, unsigned width) {
      return register_text('v', reg, layout.bits(width) / 32);
    };
    const std::string third = is_sparse        ? register_text('v', kIndices, 1)
                              : !adds_constant ? text(kC, sums, sum.width)
                              : sum.is_float() ? "2.0"
                                               : "2";
    return fmt::format(
        "v_{}_{}_16x16x{}_{} {}, {}, {}, {}{}{}{}{}", is_sparse ? "swmmac" : "wmma", sum_type,
        of_b().length(), sum.is_float() && shape.width == 8 ? types[0] + '_' + types[1] : types[0],
        text(result, sums, sum.width), text(kA, shape.stored, shape.width), text(kB, of_b(), shape.width),
        third, key != 0 ? fmt::format(" index_key:{}", key) : "", list("neg_lo", neg_lo),
        list("neg_hi", neg_hi), clamps ? " clamp" : "");
  }

  void prepare(State& x) const {
    Random random(code());
    x.set_pair(kExec, pointed_exec(random));
    x.mode = random.below(256) | (random.one_in(2) ? mode::kF16Overflow : 0);
    for (unsigned lane = 0; lane < shape.lanes; ++lane) {
      for (unsigned reg = 0; reg < kC && sum.is_float(); ++reg)
        x.v[reg][lane] = pointed_factors(types[reg / kB], random);
      for (unsigned i = 0; i < 8; ++i)
        x.v[kIndices][lane] = x.v[kIndices][lane] << 4 | random.pick<u32>({4, 8, 9, 12, 13, 14});
    }
    for (unsigned n = 0; n < 256; ++n)
      sums.set(x, c(), n % 16, n / 16, sum.width, pointed_value(sum, random));
  }

  // The two factors of a term.
  std::array<u32, 2> codes(const State& x, unsigned i, unsigned j, unsigned k) const {
    return {shape.stored.get(x, kA, i, k, shape.width),
            of_b().get(x, kB, j, is_sparse ? k / 2 * 4 + shape.indices.get(x, kIndices, i, k, 2) : k,
                       shape.width)};
  }

  u32 integer_sum(const State& x, unsigned i, unsigned j, u32 start) const {
    Wide total = static_cast<i32>(start);
    for (unsigned k = 0; k < shape.stored.length(); ++k) {
      const auto number = [&](unsigned source) {
        return (bit(neg_lo, source) ? signed_field : field)(codes(x, i, j, k)[source], 0, shape.width);
      };
      total += number(0) * number(1);
      if (clamps && (k + 1) % (shape.stored.length() / 2) == 0) total = sum.saturated(total);
    }
    return total;
  }

  u32 float_sum(const State& x, unsigned i, unsigned j, u32 total) const {
    if (shape.width == 16 && bit(neg_hi, 2)) total = sum.format.magnitude(total);
    if (shape.width == 16 && bit(neg_lo, 2)) total ^= sum.format.sign();
    std::vector<GroupedProduct> step;
    for (unsigned k = 0; k < 16; ++k) {
      const std::array<u32, 2> both = codes(x, i, j, k);
      const auto factor = [&](unsigned source) {
        return GroupedFactor(types[source], both[source] ^ bit(k % 2 == 0 ? neg_lo : neg_hi, source) << 15);
      };
      step.push_back({factor(0), factor(1)});
      if (step.size() * shape.width < 64) continue;
      total = grouped_sum(step, shape.width, sum.format, total, (x.mode & mode::kF16Overflow) != 0);
      step.clear();
    }
    return total;
  }

  void apply(State& x) const {
    State before = x;
    for (u32& indices : before.v[kIndices]) indices >>= key * shape.indices.bits(2);
    const u32 two = sum.is_float() ? sum.format.from(2) : 2;
    for (unsigned i = 0; i < 16; ++i) {
      for (unsigned j = 0; j < 16; ++j) {
        const u32 start = adds_constant ? two : sums.get(before, c(), j, i, sum.width);
        sums.set(x, result, j, i, sum.width,
                 sum.is_float() ? float_sum(before, i, j, start) : integer_sum(before, i, j, start));
      }
    }
  }
};

Product varied(Product product, unsigned round, Random& random) {
  const bool is_float = product.sum.is_float();
  product.result = std::array{24U, kC + 1, kB}[round % (product.is_sparse ? 2 : 3)];
  product.adds_constant = !product.is_sparse && round == 1;
  product.key = product.is_sparse ? round % (32 / product.shape.indices.bits(2)) : 0;
  product.clamps = !is_float && round >= 2;
  const unsigned of_factors = product.shape.width == 16 || !is_float ? 3 : 0;
  const unsigned of_c = is_float && !product.is_sparse && !product.adds_constant ? 4 : 0;
  product.neg_lo = (product.clamps && round == 2 ? 3 : random()) & (of_factors | of_c);
  product.neg_hi = is_float ? random() & (of_factors | of_c) : 0;
  return product;
}

std::vector<Script> products() {
  std::vector<Script> scripts;
  Random random("products");
  for (const auto& [sum, a, b, width] : {std::tuple{"f32", "f16", "f16", 16U},
                                         {"f32", "bf16", "bf16", 16},
                                         {"f16", "f16", "f16", 16},
                                         {"bf16", "bf16", "bf16", 16},
                                         {"f32", "fp8", "fp8", 8},
                                         {"f32", "fp8", "bf8", 8},
                                         {"f32", "bf8", "fp8", 8},
                                         {"f32", "bf8", "bf8", 8},
                                         {"i32", "iu8", "iu8", 8},
                                         {"i32", "iu4", "iu4", 4}}) {
    for (const Shape& shape : shapes()) {
      for (unsigned round = 0; round < 8 && shape.width == width; ++round) {
        const Product product = varied({sum, {a, b}, shape, round >= 4}, round % 4, random);
        scripts.push_back({product.code(), [=](State& x) { product.prepare(x); },
                           [=](State& x) { product.apply(x); }, kRdna4});
      }
    }
  }
  return scripts;
}

const TestedCode kTested = tested_by(products);

TEST(Instructions, Rdna4WaveMatrixProducts) { expect_scripts(products(), platforms_where(kRdna4)); }

TEST(Instructions, SparseProductsNeedRisingIndicesInTheSetThatTheyUse) {
  const Product product{"f32", {"f16", "f16"}, shapes()[0], true};
  const auto refusal = [&](u32 mask) {
    return refusal_of({"gfx1201", 32}, product.code(),
                      [&](State& x) { product.prepare(x), x.v[kIndices][31] |= mask; });
  };
  EXPECT_THAT(refusal(0xf000), HasSubstr("rises"));
  EXPECT_EQ(refusal(0xf0000), "");
}

}  // namespace
}  // namespace lanediff::oracle
