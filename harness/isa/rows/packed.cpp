// Packed math, mixed precision and dot products (Vega 7nm, section 12.10; CDNA4, section 12.10).

#include "isa/bit_math.h"
#include "isa/lane_modifiers.h"
#include "isa/opcode_table.h"

namespace lanediff {
namespace {

Opcode& add_packed_form(OpcodeTable& table, const std::string& stem) {
  Opcode& row = table.like("v_pk_" + stem, "v_" + stem);
  row.traits = 0;
  return row.with(Trait::Packed);
}

template <class Function>
void add_mixed(OpcodeTable& table, const std::string& stem, Function function) {
  table.vector(stem + "_f32", function).with(Trait::MixedPrecision);
  table.vector(stem + "lo_f16", [](float a, float b, float c) -> F16 { return Function{}(a, b, c); })
      .with(Trait::MixedPrecision, Trait::KeepsOtherHalf);
  table.like(stem + "hi_f16", stem + "lo_f16").with(Trait::WritesHighHalf);
}

template <class T, unsigned Width>
Exact<T> integer_dot(T a, T b, T c) {
  i64 sum = c;
  for (unsigned low = 0; low < 32; low += Width)
    sum += i64{bit_field(a, low, Width)} * bit_field(b, low, Width);
  return {sum};
}

template <class T>
void add_integer_dots(OpcodeTable& table, const std::string& kind) {
  const auto name = [&](unsigned count) {
    return "v_dot" + std::to_string(count) + '_' + kind + "32_" + kind + std::to_string(32 / count);
  };
  Opcode& pairs = table.vector(name(2), [](T a, T b, T c) { return integer_dot<T, 16>(a, b, c); });
  pairs.with(Trait::PairedSources).sources[0].type = pairs.sources[1].type = Type::Int16;
  table.vector(name(4), [](T a, T b, T c) { return integer_dot<T, 8>(a, b, c); });
  table.vector(name(8), [](T a, T b, T c) { return integer_dot<T, 4>(a, b, c); });
}

// Sums in f32, in the order of CDNA4's section 12.10. Hardware may round otherwise on the way.
template <class Float, bool Flushes, bool AddsLast>
Opcode& add_float_dot(OpcodeTable& table, const std::string& name) {
  const auto dot = [](Pair<Float> a, Pair<Float> b, float c) {
    const auto value = [](Float x) {
      return Float{static_cast<u16>(Flushes && (x.bits & Float::kInfinity) == 0 ? x.bits & 0x8000 : x.bits)}
          .value();
    };
    const auto low = static_cast<float>(value(a.low) * value(b.low));
    const auto high = static_cast<float>(value(a.high) * value(b.high));
    if (Flushes) c = flushed(c);
    const float sum = AddsLast ? low + high + c : c + low + high;
    return Flushes ? flushed(sum) : sum;
  };
  return table.vector(name, dot).with(Trait::PairedSources, Trait::Approximate);
}

// From CDNA2 on they flush denormals whatever MODE says (section 6.4 there).
void add_float_dots(OpcodeTable& table) {
  if (table.generation() >= Generation::Cdna2) {
    add_float_dot<Half, true, false>(table, "v_dot2_f32_f16");
  } else {
    add_float_dot<Half, false, false>(table, "v_dot2_f32_f16");
  }
  table.like("v_dot2c_f32_f16", "v_dot2_f32_f16").with(Trait::Accumulates);
  add_float_dot<BFloat16, true, true>(table, "v_dot2_f32_bf16");
  add_float_dot<BFloat16, true, false>(table, "v_dot2c_f32_bf16").with(Trait::Accumulates);
}

// Each half of the result comes from one source, as op_sel picks it.
void move_halves(Registers& registers, const Instruction& instruction) {
  std::array<Lanes, 2> halves;
  for (unsigned i = 0; i < 2; ++i) {
    const Operand& source = instruction.sources[i];
    const unsigned dword = bit(instruction.immediate, i);
    if (source.kind == Operand::Kind::Vector) {
      halves[i] = registers.vector(source.reg + dword);
    } else {
      halves[i].fill(static_cast<u32>(source.uniform(registers) >> (32 * dword)));
    }
  }
  for (unsigned i = 0; i < 2; ++i)
    merge(registers.vector(instruction.result.reg + i), halves[i], registers.exec());
}

}  // namespace

void add_packed(OpcodeTable& table) {
  for (const char* stem :
       {"mad_i16",     "mad_u16",     "mul_lo_u16", "add_i16", "add_u16", "sub_i16", "sub_u16", "lshlrev_b16",
        "lshrrev_b16", "ashrrev_i16", "min_i16",    "min_u16", "max_i16", "max_u16", "add_f16", "mul_f16",
        "fma_f16",     "min_f16",     "max_f16",    "add_f32", "mul_f32", "fma_f32"}) {
    add_packed_form(table, stem);
  }
  table.like("v_pk_fmac_f16", "v_pk_fma_f16").with(Trait::Accumulates);
  table.at("v_pk_minimum3_f16").with(Trait::Packed);
  table.at("v_pk_maximum3_f16").with(Trait::Packed);
  table.wave("v_pk_mov_b32", kDword, {kDword, kDword}, move_halves).with(Trait::Packed);

  add_mixed(table, "v_mad_mix", [](float a, float b, float c) { return unfused_mad(a, b, c); });
  add_mixed(table, "v_fma_mix", [](float a, float b, float c) { return std::fma(a, b, c); });

  add_integer_dots<i32>(table, "i");
  add_integer_dots<u32>(table, "u");
  table.like("v_dot2c_i32_i16", "v_dot2_i32_i16").with(Trait::Accumulates);
  table.like("v_dot4c_i32_i8", "v_dot4_i32_i8").with(Trait::Accumulates);
  table.like("v_dot8c_i32_i4", "v_dot8_i32_i4").with(Trait::Accumulates);
  add_float_dots(table);
}

}  // namespace lanediff
