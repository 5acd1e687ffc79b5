// The vector instructions that RDNA adds, renames or changes (RDNA1 and RDNA2, chapter 12; RDNA3, chapter
// 16).

#include <cmath>

#include "emulator/instruction_tests/aligned_dot_rule.h"
#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/vector_rules.h"

namespace lanediff::oracle {
namespace {

// A zero factor gives +0, to which -0 adds nothing (docs/errata.md).
Wide fused_legacy(Lane& x) {
  return x.in.is_zero(x.a) || x.in.is_zero(x.b) ? x.out.add(0, x.c)
                                                : x.unless_tiny(x.out.fma(x.a, x.b, x.c), x.c);
}

Wide lighting_product(Lane& x) {
  const FloatFormat& f = x.in;
  const u64 most_negative = f.sign() | (f.infinity() - 1);
  const bool is_dark = x.b == most_negative || x.b == (f.sign() | f.infinity()) || f.is_nan(x.b) ||
                       f.value(x.c) <= 0 || f.is_nan(x.c);
  return is_dark ? most_negative : f.is_zero(x.a) || f.is_zero(x.b) ? 0 : x.out.multiply(x.a, x.b);
}

void add_rdna2_rules(VectorRules& r) {
  for (const std::string t : {"u32", "i32", "u16", "i16"}) {
    r.alias("v_add_nc_" + t, "v_add_" + t);
    r.alias("v_sub_nc_" + t, "v_sub_" + t);
  }
  r.alias("v_subrev_nc_u32", "v_subrev_u32");
  r.alias("v_add_co_ci_u32", "v_addc_co_u32");
  r.alias("v_sub_co_ci_u32", "v_subb_co_u32");
  r.alias("v_subrev_co_ci_u32", "v_subbrev_co_u32");
  r.like("v_fmac_f16", "v_fma_f16", kAccumulates);
  r.like("v_fmamk_f16", "v_fma_f16", kLiteralSecond);
  r.like("v_fmaak_f16", "v_fma_f16", kLiteralThird);
  r.add("f32", "v_fma_legacy_#", "# # # #", fused_legacy);
  r.like("v_fmac_legacy_f32", "v_fma_legacy_f32", kAccumulates);
  r.like("v_mac_legacy_f32", "v_mad_legacy_f32", kAlwaysFlushes | kAccumulates);
  r.add("f32", "v_mullit_#", "# # # #", lighting_product);
  r.add("u32", "v_xor3_b32", "# # # #", [](Lane& x) { return x.a ^ x.b ^ x.c; });
  // op_sel reaches the count (section 6.2.5).
  for (const char* name : {"v_alignbit_b32", "v_alignbyte_b32"})
    r.named(name).sources[2] = Kind::named("u16");
  // These add the third source last, as the rule for bf16 does.
  for (const char* name : {"v_dot2_f32_f16", "v_dot2c_f32_f16"})
    r.named(name).compute = r.named("v_dot2_f32_bf16").compute;
}

Wide dot_of_pairs(Lane& x) {
  const FloatFormat out = x.out.rounded(Rounding::Nearest);
  const auto word = [](Wide value) { return static_cast<u64>(value); };
  const double sum = aligned_sum(x.in, {word(x.a), x.a_high}, {word(x.b), x.b_high}, out, x.c);
  return out.mantissa_bits == kBrain.mantissa_bits ? out.from(std::fabs(sum) < 0x1p-126 ? 0 : sum)
                                                   : packed_sum(out, sum);
}

void change_for_rdna3(VectorRules& r) {
  for (const char* name : {"v_dot2_f32_f16", "v_dot2_f32_bf16", "v_dot2c_f32_f16", "v_dot2c_f32_bf16"}) {
    r.named(name).compute = dot_of_pairs;
    r.named(name).quirks |= kNeverFlushesSources | kNeverFlushesResult;
  }
  for (const char* name : {"v_fma_legacy_f32", "v_fmac_legacy_f32"}) {
    r.named(name).quirks |= kAlwaysFlushes | kAlwaysScales;
    r.named(name).compute = [](Lane& x) {
      x.mode &= ~mode::kKeepF32OutputDenormals;
      return fused_legacy(x);
    };
  }
}

void add_rdna3_names(VectorRules& r) {
  for (const std::string t : {"f16", "f32", "f64"}) {
    r.alias("v_cmp_t_" + t, "v_cmp_tru_" + t);
    r.alias("v_cmpx_t_" + t, "v_cmpx_tru_" + t);
  }
  for (const std::string types : {"i16_f16", "u16_f16", "i16_f32", "u16_f32"})
    r.alias("v_cvt_pk_norm_" + types, "v_cvt_pknorm_" + types);
  r.alias("v_cvt_pk_rtz_f16_f32", "v_cvt_pkrtz_f16_f32");
  r.alias("v_cvt_floor_i32_f32", "v_cvt_flr_i32_f32");
  r.alias("v_cvt_nearest_i32_f32", "v_cvt_rpi_i32_f32");
  r.alias("v_clz_i32_u32", "v_ffbh_u32");
  r.alias("v_ctz_i32_b32", "v_ffbl_b32");
  r.alias("v_cls_i32", "v_ffbh_i32");
  r.alias("v_dot2acc_f32_f16", "v_dot2c_f32_f16");
  for (const std::string stem : {"v_mul", "v_fma", "v_fmac"})
    r.alias(stem + "_dx9_zero_f32", stem + "_legacy_f32");
}

void add_halves(VectorRules& r) {
  r.add("u16", "v_mov_b16", "# #", [](Lane& x) { return x.a; }, kTakesFloatModifiers);
  r.add("u16", "v_not_b16", "# #", [](Lane& x) { return ~x.a; });
  r.add("u16", "v_and_b16", "# # #", [](Lane& x) { return x.a & x.b; });
  r.add("u16", "v_or_b16", "# # #", [](Lane& x) { return x.a | x.b; });
  r.add("u16", "v_xor_b16", "# # #", [](Lane& x) { return x.a ^ x.b; });
  r.add(
      "u16", "v_cndmask_b16", "# # #", [](Lane& x) { return x.flag ? x.b : x.a; },
      kFlagIn | kTakesFloatModifiers);
  r.named("v_sat_pk_u8_i16").result = Kind::named("u16");
  for (const std::string s : {"u", "i"}) {
    r.add(s, "v_cvt_#32_#16", "#32 #16", [](Lane& x) { return x.a; });
    const auto word = [whole = r.named("v_cvt_" + s + "32_f32").compute, kind = Kind::named(s + "16")](
                          Lane x, Wide bits) {
      x.a = bits;
      return field(kind.saturated(whole(x)), 0, 16);
    };
    r.add(s, "v_cvt_pk_#16_f32", "u32 f32 f32", [=](Lane& x) { return word(x, x.b) << 16 | word(x, x.a); });
  }
}

// One of v_min and v_max on the first two sources, and the other on that and the third.
void add_clamp(VectorRules& r, const std::string& t, const std::string& first, const std::string& second) {
  const VectorRule inner = r.named("v_" + first + '_' + t);
  r.add(
      t, "v_" + first + second + "_#", "# # # #",
      [=, outer = r.named("v_" + second + '_' + t).compute](Lane x) {
        x.a = inner.compute(x);
        x.b = x.c;
        return outer(x);
      },
      inner.quirks);
}

void add_dots(VectorRules& r) {
  for (const unsigned width : {4, 8}) {
    const auto dot = [=](Lane& x) {
      const auto item = [&](unsigned source, Wide word, unsigned low) {
        return (bit(x.signed_sources, source) ? signed_field : field)(word, low, width);
      };
      Wide sum = x.c;
      for (unsigned low = 0; low < 32; low += width) sum += item(0, x.a, low) * item(1, x.b, low);
      return sum;
    };
    r.add("v_dot" + std::to_string(32 / width) + "_i32_iu" + std::to_string(width), "i32 u32 u32 i32", dot,
          kSaturates | kSignedByNeg);
  }
  for (const char* t : {"f16", "bf16"})
    r.add(t, "v_dot2_#_#", "# # # #", dot_of_pairs, kHalfPairs | kNeverFlushesSources | kNeverFlushesResult);
}

}  // namespace

void add_rdna_rules(VectorRules& rules, Family family) {
  add_rdna2_rules(rules);
  if (family == Family::Gfx10) return;
  change_for_rdna3(rules);
  add_rdna3_names(rules);
  add_halves(rules);
  add_dots(rules);
  for (const char* t : {"f16", "f32", "u32", "i32"}) {
    add_clamp(rules, t, "min", "max");
    add_clamp(rules, t, "max", "min");
  }
}

}  // namespace lanediff::oracle
