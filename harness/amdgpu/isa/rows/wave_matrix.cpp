// WMMA: D = A * B + C, on matrices of 16 x 16 (RDNA3, section 7.9). A lane holds a row of A and a column of
// B, and every 16 lanes repeat them. The rows of C and D run through the lanes, and then through the
// registers.

#include "isa/aligned_dot.h"
#include "isa/narrow_float.h"
#include "isa/opcode_table.h"
#include "isa/rows/rdna4_wave_matrix.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr unsigned kSize = 16;

template <unsigned Width>
struct Integer {};

template <class T>
struct Element {
  static constexpr OperandType kFactor{LaneValue<T>::kType.type, 8};
  static constexpr unsigned kWidth = 16;

  static DotFactor of(u32 code, OwnModifiers modifiers, unsigned source, unsigned index) {
    const bool negates = index % 2 == 0 ? modifiers.neg(source) : modifiers.neg_hi(source);
    return DotFactor::of(T{static_cast<u16>(code ^ (negates ? 0x8000 : 0))});
  }
};

template <unsigned Width>
struct Element<Integer<Width>> {
  static constexpr OperandType kFactor{Type::Int32, Width / 2};
  static constexpr unsigned kWidth = Width;

  static DotFactor of(u32 code, OwnModifiers modifiers, unsigned source, unsigned /*index*/) {
    return {static_cast<double>(modifiers.neg(source) ? static_cast<i32>(sign_extend(code, Width))
                                                      : static_cast<i32>(code)),
            0};
  }
};

using Line = std::array<double, kSize>;

// Along the sum, then by lane.
struct Factors {
  std::array<Line, kSize> values;
  std::array<Line, kSize> weights;

  DotFactor at(unsigned k, unsigned lane) const { return {values[k][lane], weights[k][lane]}; }
};

template <class T>
[[gnu::always_inline]] inline Factors read_factor(const Registers& registers, const Instruction& instruction,
                                                  unsigned source) {
  const Operand& operand = instruction.sources[source];
  if (operand.kind != Operand::Kind::Vector)
    throw Unsupported("`{}` needs its factors in VGPRs", instruction.text);
  const Lanes* held = &registers.vector(operand.reg);
  for (const Lanes& lanes : std::span(held, operand.dwords)) {
    if (!std::equal(lanes.begin() + kSize, lanes.begin() + registers.wave_size, lanes.begin()))
      throw Unsupported("`{}` is defined only where every 16 lanes hold the same factors", instruction.text);
  }
  Factors factors;
  for (unsigned k = 0; k < kSize; ++k) {
    for (unsigned lane = 0; lane < kSize; ++lane) {
      const DotFactor factor =
          Element<T>::of(packed_item(held, lane, k, Element<T>::kWidth), {instruction.immediate}, source, k);
      factors.values[k][lane] = factor.value;
      factors.weights[k][lane] = factor.weight;
    }
  }
  return factors;
}

// A sum of 16 bits takes the half of its dword that op_sel picks.
unsigned shift_of_half(const Instruction& instruction) {
  return OwnModifiers{instruction.immediate}.op_sel(2) ? 16 : 0;
}

template <class Sum>
double addend_of(u32 dword, const Instruction& instruction) {
  if constexpr (std::is_same_v<Sum, i32>) {
    return static_cast<i32>(dword);
  } else {
    const OwnModifiers modifiers{instruction.immediate};
    double c = std::bit_cast<float>(dword);
    if constexpr (!std::is_same_v<Sum, float>) {
      // A constant fills both halves.
      const bool is_constant = instruction.sources[2].kind == Operand::Kind::Constant;
      c = Sum{static_cast<u16>(dword >> (is_constant ? 0 : shift_of_half(instruction)))}.value();
    }
    if (modifiers.neg_hi(2)) c = std::fabs(c);
    return modifiers.neg(2) ? -c : c;
  }
}

template <class Sum>
u32 dword_of(double sum, u32 old, const Instruction& instruction) {
  if constexpr (std::is_same_v<Sum, i32>) {
    return static_cast<i64>(sum);
  } else if constexpr (std::is_same_v<Sum, float>) {
    return bits_of(static_cast<float>(sum));
  } else {
    const unsigned shift = shift_of_half(instruction);
    return (old & ~(0xffffU << shift)) | u32{Sum::from(sum).bits} << shift;
  }
}

// Integers are exact in a double. clamp saturates them after every 16 bits of a line. Floats go through one
// dot product for each pair.
template <class T, class Sum>
[[gnu::always_inline]] inline void add_products(Line& sums, const Factors& a, unsigned row, const Factors& b,
                                                bool clamps) {
  for (unsigned k = 0; k < kSize; k += 2) {
    for (unsigned j = 0; j < kSize; ++j) {
      if constexpr (std::is_same_v<Sum, i32>) {
        sums[j] += a.values[k][row] * b.values[k][j] + a.values[k + 1][row] * b.values[k + 1][j];
      } else {
        sums[j] = aligned_dot<Sum>(a.at(k, row), b.at(k, j), a.at(k + 1, row), b.at(k + 1, j), sums[j]);
      }
    }
    if (std::is_same_v<Sum, i32> && clamps && (k + 2) * Element<T>::kWidth % 16 == 0) {
      for (double& sum : sums) sum = saturating_cast<i32>(sum);
    }
  }
}

template <class T, class Sum>
[[gnu::always_inline]] inline void multiply(Registers& registers, const Instruction& instruction) {
  const Factors a = read_factor<T>(registers, instruction, 0);
  const Factors b = read_factor<T>(registers, instruction, 1);
  const Operand& c = instruction.sources[2];
  if (c.kind != Operand::Kind::Vector && c.kind != Operand::Kind::Constant)
    throw Unsupported("`{}` adds neither VGPRs nor a constant", instruction.text);
  // D may overlap C in part.
  std::array<Lanes, 8> result;
  Lanes* const destination = &registers.vector(instruction.result.reg);
  std::copy_n(destination, instruction.result.dwords, result.begin());
  for (unsigned row = 0; row < kSize; ++row) {
    const unsigned reg = row * kSize / registers.wave_size;
    const unsigned first = row * kSize % registers.wave_size;
    Line sums;
    for (unsigned j = 0; j < kSize; ++j)
      sums[j] = addend_of<Sum>(
          c.kind == Operand::Kind::Vector ? registers.vector(c.reg + reg)[first + j] : c.constant,
          instruction);
    add_products<T, Sum>(sums, a, row, b, instruction.result_modifiers.clamp);
    for (unsigned j = 0; j < kSize; ++j)
      result[reg][first + j] = dword_of<Sum>(sums[j], result[reg][first + j], instruction);
  }
  std::copy_n(result.begin(), instruction.result.dwords, destination);
}

template <class T, class Sum>
void add_product(OpcodeTable& table, const std::string& sum, const std::string& factor) {
  constexpr OperandType kSum{LaneValue<Sum>::kType.type, 8};
  Opcode& row =
      table.wave("v_wmma_" + sum + "_16x16x16_" + factor, kSum,
                 {Element<T>::kFactor, Element<T>::kFactor, kSum}, SimdVersions<multiply<T, Sum>>::best());
  row.with(Trait::WaveMatrix, Trait::OwnModifiers).lanes = LaneUse::All;
}

}  // namespace

void add_wave_matrix(OpcodeTable& table) {
  if (table.has(Feature::GFX12Insts)) return add_rdna4_wave_matrix(table);
  add_product<Half, float>(table, "f32", "f16");
  add_product<BFloat16, float>(table, "f32", "bf16");
  add_product<Half, Half>(table, "f16", "f16");
  add_product<BFloat16, BFloat16>(table, "bf16", "bf16");
  add_product<Integer<8>, i32>(table, "i32", "iu8");
  add_product<Integer<4>, i32>(table, "i32", "iu4");
}

}  // namespace lanediff
