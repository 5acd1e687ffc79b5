// Dot products (Vega 7nm, section 12.10; CDNA4, section 12.10; RDNA3 and RDNA4, sections 16.10 and 16.12).

#include "isa/aligned_dot.h"
#include "isa/bit_math.h"
#include "isa/grouped_dot.h"
#include "isa/opcode_table.h"
#include "isa/rows/half_denormals.h"

namespace lanediff {
namespace {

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
  Opcode& pairs =
      table.vector(name(2), [](T a, T b, T c) { return integer_dot<T, 16>(a, b, c); }).in(OpClass::Dot);
  pairs.with(Trait::PairedSources).sources[0].type = pairs.sources[1].type = Type::Int16;
  if (std::is_signed_v<T> && table.has(Feature::GFX11Insts)) return;
  table.vector(name(4), [](T a, T b, T c) { return integer_dot<T, 8>(a, b, c); }).in(OpClass::Dot);
  table.vector(name(8), [](T a, T b, T c) { return integer_dot<T, 4>(a, b, c); }).in(OpClass::Dot);
}

// Sums in f32, in the order of CDNA4's section 12.10.
template <class Float, bool Flushes, bool AddsLast>
struct StepwiseDot {
  float operator()(Pair<Float> a, Pair<Float> b, float c) const {
    const auto value = [](Float x) { return flushed_if(Flushes, x).value(); };
    const auto low = static_cast<float>(value(a.low) * value(b.low));
    const auto high = static_cast<float>(value(a.high) * value(b.high));
    if (Flushes) c = flushed(c);
    const float sum = AddsLast ? low + high + c : c + low + high;
    return Flushes ? flushed(sum) : sum;
  }
};

// Nobody has published how these processors round on the way.
template <class Float, bool Flushes, bool AddsLast>
Opcode& add_float_dot(OpcodeTable& table, const std::string& name) {
  return table.vector(name, StepwiseDot<Float, Flushes, AddsLast>{})
      .in(OpClass::Dot)
      .with(Trait::PairedSources, Trait::Approximate);
}

// MODE has no say in those of RDNA3 and RDNA4.
template <class Function>
Opcode& add_aligned_dot(OpcodeTable& table, const std::string& name, Function function) {
  return table.vector(name, function)
      .in(OpClass::Dot)
      .with(Trait::PairedSources, Trait::RoundsToNearest, Trait::KeepsDenormals);
}

template <class Float>
void add_aligned_f32_dot(OpcodeTable& table, const std::string& name) {
  add_aligned_dot(table, name,
                  [](Pair<Float> a, Pair<Float> b, float c) __attribute__((always_inline)) -> float {
                    const auto of = DotFactor::of<Float>;
                    return aligned_dot<float>(of(a.low), of(b.low), of(a.high), of(b.high), c);
                  })
      .unfused_kernel = lane_kernel<StepwiseDot<Float, false, true>>();
}

void add_16_bit_dots(OpcodeTable& table) {
  add_aligned_dot(table, "v_dot2_f16_f16", [](Pair<Half> a, Pair<Half> b, Half c) {
    const auto of = DotFactor::of<Half>;
    return Half::from(aligned_dot<Half>(of(a.low), of(b.low), of(a.high), of(b.high), c.value()));
  });
  // Section 7.2.4 says that it rounds to nearest, where a WMMA truncates. No record settles that.
  add_aligned_dot(table, "v_dot2_bf16_bf16", [](Pair<BFloat16> a, Pair<BFloat16> b, BFloat16 c) {
    const auto of = DotFactor::of<BFloat16>;
    const double sum = aligned_sum<BFloat16>(of(a.low), of(b.low), of(a.high), of(b.high), c.value());
    return BFloat16::from(std::fabs(sum) < FloatFormat<float>::kSmallestNormal ? 0.0 : sum);
  }).with(Trait::Approximate);
}

template <class Float, class Sum>
[[gnu::always_inline]] inline double dot_of_one_group(Pair<Float> a, Pair<Float> b, double c) {
  const auto of = [](Float x) __attribute__((always_inline)) { return unflushed_factor(x); };
  return grouped_dot<Sum, 16>(
      c, ProductGroup::of(DotProduct(of(a.low), of(b.low)), DotProduct(of(a.high), of(b.high))));
}

template <class Float>
void add_grouped_dots(OpcodeTable& table, const std::string& type) {
  add_aligned_dot(table, "v_dot2_f32_" + type,
                  [](Pair<Float> a, Pair<Float> b, float c) __attribute__((always_inline)) -> float {
                    return dot_of_one_group<Float, float>(a, b, c);
                  })
      .unfused_kernel = lane_kernel<StepwiseDot<Float, false, true>>();
  add_aligned_dot(table, "v_dot2_" + type + '_' + type, [](Pair<Float> a, Pair<Float> b, Float c) {
    return Float::from(dot_of_one_group<Float, Float>(a, b, c.value()));
  });
}

// Only the addend has modifiers, and neg_hi is its abs (RDNA4, section 7.7).
template <NarrowFloat A, NarrowFloat B>
void add_8_bit_dot(OpcodeTable& table, const std::string& types) {
  const auto dot = [](u32 a, u32 b, float c, Immediate fields) __attribute__((always_inline)) -> float {
    const OwnModifiers modifiers{fields.value};
    if (modifiers.neg_hi(2)) c = std::fabs(c);
    const auto at = [=](unsigned low) __attribute__((always_inline)) {
      return DotProduct(unflushed_factor<A>(a >> low), unflushed_factor<B>(b >> low));
    };
    return grouped_dot<float, 8>(modifiers.neg(2) ? -c : c, ProductGroup::of(at(0), at(8), at(16), at(24)));
  };
  table.vector("v_dot4_f32_" + types, dot)
      .in(OpClass::Dot)
      .with(Trait::OwnModifiers, Trait::RoundsToNearest, Trait::KeepsDenormals);
}

// CDNA2 and its successors flush denormals whatever MODE says (section 6.4 there).
void add_float_dots(OpcodeTable& table) {
  if (table.has(Feature::GFX12Insts)) {
    add_grouped_dots<Half>(table, "f16");
    add_grouped_dots<BFloat16>(table, "bf16");
    table.like("v_dot2c_f32_bf16", "v_dot2_f32_bf16").with(Trait::Accumulates);
    add_8_bit_dot<kFp8, kFp8>(table, "fp8_fp8");
    add_8_bit_dot<kFp8, kBf8>(table, "fp8_bf8");
    add_8_bit_dot<kBf8, kFp8>(table, "bf8_fp8");
    add_8_bit_dot<kBf8, kBf8>(table, "bf8_bf8");
  } else if (table.has(Feature::GFX11Insts)) {
    add_aligned_f32_dot<Half>(table, "v_dot2_f32_f16");
    add_aligned_f32_dot<BFloat16>(table, "v_dot2_f32_bf16");
    table.like("v_dot2c_f32_bf16", "v_dot2_f32_bf16").with(Trait::Accumulates);
    add_16_bit_dots(table);
  } else if (table.has(Feature::GFX10Insts)) {
    add_float_dot<Half, false, true>(table, "v_dot2_f32_f16");
  } else if (table.has(Feature::GFX90AInsts)) {
    add_float_dot<Half, true, false>(table, "v_dot2_f32_f16");
    add_float_dot<BFloat16, true, true>(table, "v_dot2_f32_bf16");
    add_float_dot<BFloat16, true, false>(table, "v_dot2c_f32_bf16").with(Trait::Accumulates);
  } else {
    add_float_dot<Half, false, false>(table, "v_dot2_f32_f16");
  }
  table.like("v_dot2c_f32_f16", "v_dot2_f32_f16").with(Trait::Accumulates);
}

// neg says which factors are signed.
template <unsigned Width>
void add_mixed_sign_dot(OpcodeTable& table, const std::string& name) {
  const auto dot = [](u32 a, u32 b, i32 c, Immediate fields) {
    const auto item = [=](u32 word, unsigned source, unsigned low) -> i64 {
      return OwnModifiers{fields.value}.neg(source) ? i64{bit_field<i32>(word, low, Width)}
                                                    : i64{bit_field(word, low, Width)};
    };
    i64 sum = c;
    for (unsigned low = 0; low < 32; low += Width) sum += item(a, 0, low) * item(b, 1, low);
    return Exact<i32>{sum};
  };
  table.vector(name, dot).in(OpClass::Dot).with(Trait::OwnModifiers);
}

}  // namespace

void add_dot_products(OpcodeTable& table) {
  add_integer_dots<i32>(table, "i");
  add_integer_dots<u32>(table, "u");
  table.like("v_dot2c_i32_i16", "v_dot2_i32_i16").with(Trait::Accumulates);
  add_float_dots(table);
  add_mixed_sign_dot<8>(table, "v_dot4_i32_iu8");
  add_mixed_sign_dot<4>(table, "v_dot8_i32_iu4");
  if (table.has(Feature::GFX11Insts)) {
    // LLVM 23 gives them the older names where both factors are signed.
    table.like("v_dot4_i32_i8", "v_dot4_i32_iu8");
    table.like("v_dot8_i32_i4", "v_dot8_i32_iu4");
  } else {
    table.like("v_dot4c_i32_i8", "v_dot4_i32_i8").with(Trait::Accumulates);
    table.like("v_dot8c_i32_i4", "v_dot8_i32_i4").with(Trait::Accumulates);
  }
}

}  // namespace lanediff
