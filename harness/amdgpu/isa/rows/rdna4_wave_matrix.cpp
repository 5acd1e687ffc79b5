// WMMA and SWMMAC: D = A * B + C, where D is 16 x 16 (RDNA4, section 7.12). A sparse A stores two of every
// four elements of a row, and an index picks the elements of B that they meet. The sum takes the stored
// elements in order.

#include "isa/rows/rdna4_wave_matrix.h"

#include <fmt/core.h>

#include <numeric>

#include "isa/grouped_dot.h"
#include "isa/split_lines.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr unsigned kSize = 16;
constexpr unsigned kDeepest = 64;
constexpr unsigned kIndexSource = 3;

template <unsigned Width>
struct Integer {
  static constexpr unsigned kWidth = Width;
  static constexpr Type kType = Type::Int32;

  static DotFactor of(u32 code, bool is_signed) {
    return {static_cast<double>(static_cast<i32>(is_signed ? sign_extend(code, Width) : code)), 0};
  }
};

template <NarrowFloat Format>
struct Float8 {
  static constexpr unsigned kWidth = 8;
  static constexpr Type kType = Type::Int32;

  static DotFactor of(u32 code, bool /*is_signed*/) { return unflushed_factor<Format>(code); }
};

template <class Float>
struct Float16 {
  static constexpr unsigned kWidth = 16;
  static constexpr Type kType = LaneValue<Float>::kType.type;

  static DotFactor of(u32 code, bool /*is_signed*/) {
    return unflushed_factor(Float{static_cast<u16>(code)});
  }
};

struct Shape {
  // Of A's rows as they are stored.
  unsigned depth;
  unsigned width;
  bool is_sparse;

  constexpr SplitLine line(unsigned source) const {
    const unsigned length = is_sparse && source == 1 ? 2 * depth : depth;
    return {length, width, length / (width == 16 ? 4 : 2)};
  }
};

template <class Sum>
constexpr SplitLine kSumLine{kSize, 8 * sizeof(Sum), kSize / 2};

using Line = std::array<double, kSize>;
using Sums = std::array<Line, kSize>;

// Along the sum, then by line.
struct Factors {
  std::array<Line, kDeepest> values;
  std::array<Line, kDeepest> weights;

  DotFactor at(unsigned k, unsigned line) const { return {values[k][line], weights[k][line]}; }
};

struct Terms {
  Factors a;
  Factors b;
  // For each row of A, the row of B that each of its elements meets.
  std::array<std::array<u8, kDeepest / 2>, kSize> partners;

  DotProduct product(unsigned row, unsigned column, unsigned k) const {
    return {a.at(k, row), b.at(partners[row][k], column)};
  }
};

template <class T>
[[gnu::always_inline]] inline void read_factors(Factors& factors, const Registers& registers,
                                                const Instruction& instruction, unsigned source,
                                                SplitLine line) {
  const bool is_signed = OwnModifiers{instruction.immediate}.neg(source);
  for (unsigned k = 0; k < line.length; ++k) {
    const auto [first_lane, item] = line.place(k, registers.wave_size);
    const u32* dwords =
        &registers.vector(instruction.sources[source].reg + item * T::kWidth / 32)[first_lane];
    for (unsigned n = 0; n < kSize; ++n) {
      const DotFactor factor = T::of(dwords[n] >> item * T::kWidth % 32 & low_bits(T::kWidth), is_signed);
      factors.values[k][n] = factor.value;
      factors.weights[k][n] = factor.weight;
    }
  }
}

// B's signs go by the place of the element of A that it meets, so A can take them all.
void negate_halves(Factors& a, OwnModifiers modifiers) {
  const std::array negates{modifiers.neg(0) != modifiers.neg(1), modifiers.neg_hi(0) != modifiers.neg_hi(1)};
  for (unsigned k = 0; k < kSize; ++k) {
    if (!negates[k % 2]) continue;
    for (double& value : a.values[k]) value = -value;
  }
}

// Each stored element has two bits, in the lane that holds it. op_sel picks one such set from the register.
void read_indices(Terms& terms, const Registers& registers, const Instruction& instruction, SplitLine line) {
  const OwnModifiers modifiers{instruction.immediate};
  const unsigned skipped =
      (modifiers.op_sel(0) + 2 * modifiers.op_sel(1)) * line.items_per_lane(registers.wave_size);
  if (skipped >= 16) throw Unsupported("`{}` picks a set of indices that it does not have", instruction.text);
  const Lanes& indices = registers.vector(instruction.sources[kIndexSource].reg);
  for (unsigned k = 0; k < line.length; k += 2) {
    const auto [first_lane, item] = line.place(k, registers.wave_size);
    for (unsigned row = 0; row < kSize; ++row) {
      const u32 pair = indices[first_lane + row] >> 2 * (skipped + item);
      if (bits(pair, 1, 0) >= bits(pair, 3, 2))
        throw Unsupported("`{}` is defined only where each pair of indices rises", instruction.text);
      terms.partners[row][k] = 2 * k + bits(pair, 1, 0);
      terms.partners[row][k + 1] = 2 * k + bits(pair, 3, 2);
    }
  }
}

template <class Sum>
double value_of(u32 code) {
  if constexpr (sizeof(Sum) == 2) {
    return Sum{static_cast<u16>(code)}.value();
  } else {
    return std::bit_cast<Sum>(code);
  }
}

template <class Sum>
u32 code_of(double sum) {
  if constexpr (std::is_same_v<Sum, i32>) {
    return static_cast<i64>(sum);
  } else if constexpr (std::is_same_v<Sum, float>) {
    return bits_of(static_cast<float>(sum));
  } else {
    return Sum::from(sum).bits;
  }
}

// With factors of 8 bits, hardware ignores C's neg and abs (section 7.7), although LLVM selects them.
template <class Sum, unsigned Width>
[[gnu::always_inline]] inline Line addends_of(const Registers& registers, const Instruction& instruction,
                                              unsigned row) {
  constexpr unsigned kBits = kSumLine<Sum>.width;
  const Operand& c = instruction.sources[2];
  const OwnModifiers modifiers{Width == 16 ? instruction.immediate : 0};
  const u32 kept = ~(u32{modifiers.neg_hi(2)} << (kBits - 1));
  const u32 flipped = u32{modifiers.neg(2)} << (kBits - 1);
  Line addends;
  if (c.kind == Operand::Kind::Constant) {
    addends.fill(value_of<Sum>((c.constant & kept) ^ flipped));
  } else {
    const auto [first_lane, item] = kSumLine<Sum>.place(row, registers.wave_size);
    const u32* dwords = &registers.vector(c.reg + item * kBits / 32)[first_lane];
    for (unsigned j = 0; j < kSize; ++j)
      addends[j] = value_of<Sum>((dwords[j] >> item * kBits % 32 & kept) ^ flipped);
  }
  return addends;
}

template <class Sum>
[[gnu::always_inline]] inline void write_row(Registers& registers, const Instruction& instruction,
                                             unsigned row, const Line& sums) {
  constexpr unsigned kBits = kSumLine<Sum>.width;
  const auto [first_lane, item] = kSumLine<Sum>.place(row, registers.wave_size);
  u32* dwords = &registers.vector(instruction.result.reg + item * kBits / 32)[first_lane];
  const unsigned shift = item * kBits % 32;
  for (unsigned j = 0; j < kSize; ++j)
    dwords[j] = (dwords[j] & ~(low_bits(kBits) << shift)) | code_of<Sum>(sums[j]) << shift;
}

// Integers are exact in a double. clamp saturates each half of the sum.
[[gnu::always_inline]] inline void add_integers(Line& sums, const Terms& terms, unsigned row, unsigned depth,
                                                bool clamps) {
  for (unsigned k = 0; k < depth; ++k) {
    for (unsigned j = 0; j < kSize; ++j) sums[j] += terms.product(row, j, k).value;
    if (!clamps || (k + 1 != depth / 2 && k + 1 != depth)) continue;
    for (double& sum : sums) sum = saturating_cast<i32>(sum);
  }
}

// A step takes two groups, each with the factors of one dword.
template <class Sum, unsigned Width>
[[gnu::always_inline]] inline void add_floats(Line& sums, const Terms& terms, unsigned row, u32 mode) {
  constexpr unsigned kGroup = 32 / Width;
  const auto group = [&](unsigned j, unsigned k) __attribute__((always_inline)) {
    const auto at = [&](unsigned i) __attribute__((always_inline)) { return terms.product(row, j, k + i); };
    if constexpr (kGroup == 2) {
      return ProductGroup::of(at(0), at(1));
    } else {
      return ProductGroup::of(at(0), at(1), at(2), at(3));
    }
  };
  const bool saturates = std::is_same_v<Sum, Half> && (mode & mode::kF16Overflow) != 0;
  for (unsigned k = 0; k < kSize; k += 2 * kGroup) {
    for (unsigned j = 0; j < kSize; ++j) {
      const ProductGroup first = group(j, k);
      const ProductGroup second = group(j, k + kGroup);
      const double sum = grouped_dot<Sum, Width>(sums[j], first, second);
      const bool overflows = std::isinf(sum) && std::isfinite(first.plain + second.plain + sums[j]);
      sums[j] = saturates && overflows ? std::copysign(Half{Half::kInfinity - 1}.value(), sum) : sum;
    }
  }
}

template <class Sum, unsigned Width>
[[gnu::always_inline]] inline void accumulate(Registers& registers, const Instruction& instruction,
                                              const Terms& terms, unsigned depth) {
  // D may overlap C in part.
  Sums sums;
  for (unsigned row = 0; row < kSize; ++row) {
    Line line = addends_of<Sum, Width>(registers, instruction, row);
    if constexpr (std::is_same_v<Sum, i32>) {
      add_integers(line, terms, row, depth, instruction.result_modifiers.clamp);
    } else {
      add_floats<Sum, Width>(line, terms, row, registers.mode);
    }
    sums[row] = line;
  }
  for (unsigned row = 0; row < kSize; ++row) write_row<Sum>(registers, instruction, row, sums[row]);
}

void check_operands(const Instruction& instruction, Shape shape, bool is_integer) {
  for (unsigned i = 0; i < (shape.is_sparse ? 4U : 3U); ++i) {
    const Operand::Kind kind = instruction.sources[i].kind;
    if (kind != Operand::Kind::Vector && (i != 2 || kind != Operand::Kind::Constant))
      throw Unsupported("`{}` takes only VGPRs, or a constant as C", instruction.text);
  }
  const OwnModifiers modifiers{instruction.immediate};
  bool has_meaning = is_integer || !instruction.result_modifiers.clamp;
  for (unsigned i = 0; i < 3; ++i) {
    const bool takes_signs = i == 2 ? !is_integer && !shape.is_sparse : shape.width == 16;
    has_meaning &= !modifiers.neg(i) || takes_signs || (is_integer && i < 2);
    has_meaning &= !modifiers.neg_hi(i) || takes_signs;
    has_meaning &= !modifiers.op_sel(i) || (shape.is_sparse && i < 2);
  }
  if (!has_meaning) throw Unsupported("the manual gives a modifier of `{}` no meaning", instruction.text);
}

template <class A, class B, class Sum, Shape Of>
void multiply(Registers& registers, const Instruction& instruction) {
  static const auto read_a = SimdVersions<read_factors<A>>::best();
  static const auto read_b = SimdVersions<read_factors<B>>::best();
  static const auto add_up = SimdVersions<accumulate<Sum, A::kWidth>>::best();
  check_operands(instruction, Of, std::is_same_v<Sum, i32>);
  Terms terms;
  read_a(terms.a, registers, instruction, 0, Of.line(0));
  read_b(terms.b, registers, instruction, 1, Of.line(1));
  if (Of.width == 16) negate_halves(terms.a, {instruction.immediate});
  if (Of.is_sparse) {
    read_indices(terms, registers, instruction, Of.line(0));
  } else {
    for (auto& row : terms.partners) std::iota(row.begin(), row.end(), 0);
  }
  add_up(registers, instruction, terms, Of.depth);
}

template <class A, class B, class Sum, Shape Of>
void add_product(OpcodeTable& table, std::string_view sum, std::string_view factors) {
  const auto type_of = [](Type type, SplitLine line) {
    return OperandType{type, static_cast<u8>(line.dwords_in_32_lanes())};
  };
  const OperandType sums = type_of(LaneValue<Sum>::kType.type, kSumLine<Sum>);
  const std::string name =
      fmt::format("v_{}_{}_16x16x{}_{}", Of.is_sparse ? "swmmac" : "wmma", sum, Of.line(1).length, factors);
  Opcode& row = table.wave(name, sums, {type_of(A::kType, Of.line(0)), type_of(B::kType, Of.line(1)), sums},
                           multiply<A, B, Sum, Of>);
  row.with(Trait::WaveMatrix, Trait::OwnModifiers).lanes = LaneUse::All;
  if (Of.is_sparse) row.with(Trait::Accumulates);
}

template <class A, class B, class Sum, unsigned Depth = kSize>
void add_products(OpcodeTable& table, std::string_view sum, std::string_view factors) {
  add_product<A, B, Sum, Shape{Depth, A::kWidth, false}>(table, sum, factors);
  add_product<A, B, Sum, Shape{Depth, A::kWidth, true}>(table, sum, factors);
}

}  // namespace

void add_rdna4_wave_matrix(OpcodeTable& table) {
  add_products<Float16<Half>, Float16<Half>, float>(table, "f32", "f16");
  add_products<Float16<BFloat16>, Float16<BFloat16>, float>(table, "f32", "bf16");
  add_products<Float16<Half>, Float16<Half>, Half>(table, "f16", "f16");
  add_products<Float16<BFloat16>, Float16<BFloat16>, BFloat16>(table, "bf16", "bf16");
  add_products<Float8<kFp8>, Float8<kFp8>, float>(table, "f32", "fp8_fp8");
  add_products<Float8<kFp8>, Float8<kBf8>, float>(table, "f32", "fp8_bf8");
  add_products<Float8<kBf8>, Float8<kFp8>, float>(table, "f32", "bf8_fp8");
  add_products<Float8<kBf8>, Float8<kBf8>, float>(table, "f32", "bf8_bf8");
  add_products<Integer<8>, Integer<8>, i32>(table, "i32", "iu8");
  add_products<Integer<4>, Integer<4>, i32>(table, "i32", "iu4");
  add_products<Integer<4>, Integer<4>, i32, 2 * kSize>(table, "i32", "iu4");
}

}  // namespace lanediff
