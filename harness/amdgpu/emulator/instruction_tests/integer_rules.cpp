#include <algorithm>

#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/vector_rules.h"

namespace lanediff::oracle {
namespace {

Wide with_carry(Lane& x, Wide exact) {
  x.flag = exact < 0 || exact > 0xffffffff;
  return exact;
}

// The flag is bit 64 of the 65-bit sum.
Wide long_multiply_add(Lane& x) {
  const Wide exact = x.a * x.b + x.c;
  x.flag = field(exact, 64, 1) != 0;
  return exact;
}

Wide sum_of_distances(Wide a, Wide b, unsigned width, bool skips_zero_references = false) {
  Wide sum = 0;
  for (unsigned low = 0; low < 32; low += width) {
    const Wide reference = field(b, low, width);
    if (reference != 0 || !skips_zero_references) sum += distance(field(a, low, width), reference);
  }
  return sum;
}

Wide four_sums_of_distances(const Lane& x, unsigned width, bool is_masked) {
  unsigned __int128 packed = 0;
  for (unsigned i = 4; i-- > 0;) {
    const Wide sum = sum_of_distances(x.a >> 8 * i, x.b, 8, is_masked) + field(x.c, i * width, width);
    packed = packed << width | field(sum, 0, width);
  }
  return static_cast<Wide>(packed);
}

Wide permuted_bytes(Lane& x) {
  const Wide both = x.a << 32 | x.b;
  return from_bits(32, [&](unsigned i) -> Wide {
    const unsigned selector = field(x.c, i / 8 * 8, 8);
    if (selector >= 12) return selector > 12;
    return field(both, selector >= 8 ? 16 * (selector - 8) + 15 : 8 * selector + i % 8, 1);
  });
}

Wide byte_averages(Lane& x) {
  Wide result = 0;
  for (unsigned low = 0; low < 32; low += 8) {
    result |= (field(x.a, low, 8) + field(x.b, low, 8) + field(x.c, low, 1)) / 2 << low;
  }
  return result;
}

Wide looked_up_bits(Lane& x) {
  return from_bits(32, [&](unsigned i) {
    return bit(x.truth_table, 4 * field(x.a, i, 1) + 2 * field(x.b, i, 1) + field(x.c, i, 1));
  });
}

void add_arithmetic(VectorRules& r) {
  for (const std::string t : {"u32", "i32", "u16", "i16"}) {
    const u32 keeps = t.ends_with("16") ? kKeepsOtherHalf : 0;
    const u32 vop3_only = t == "i16" ? kKeepsOtherHalf : 0;
    r.add(t, "v_add_#", "# # #", [](Lane& x) { return x.a + x.b; }, kSaturates | vop3_only);
    r.add(t, "v_sub_#", "# # #", [](Lane& x) { return x.a - x.b; }, kSaturates | vop3_only);
    if (t[0] == 'u') r.add(t, "v_subrev_#", "# # #", [](Lane& x) { return x.b - x.a; }, kSaturates);
    r.add(t, "v_min_#", "# # #", [](Lane& x) { return std::min(x.a, x.b); });
    r.add(t, "v_max_#", "# # #", [](Lane& x) { return std::max(x.a, x.b); });
    r.add(t, "v_min3_#", "# # # #", [](Lane& x) { return std::min({x.a, x.b, x.c}); }, keeps);
    r.add(t, "v_max3_#", "# # # #", [](Lane& x) { return std::max({x.a, x.b, x.c}); }, keeps);
    r.add(
        t, "v_med3_#", "# # # #",
        [](Lane& x) { return x.a + x.b + x.c - std::min({x.a, x.b, x.c}) - std::max({x.a, x.b, x.c}); },
        keeps);
  }
  constexpr u32 kOut = kFlagOut | kSaturates;
  r.add("v_add_co_u32", "u32 u32 u32", [](Lane& x) { return with_carry(x, x.a + x.b); }, kOut);
  r.add("v_sub_co_u32", "u32 u32 u32", [](Lane& x) { return with_carry(x, x.a - x.b); }, kOut);
  r.add("v_subrev_co_u32", "u32 u32 u32", [](Lane& x) { return with_carry(x, x.b - x.a); }, kOut);
  r.add(
      "v_addc_co_u32", "u32 u32 u32", [](Lane& x) { return with_carry(x, x.a + x.b + x.flag); },
      kOut | kFlagIn);
  r.add(
      "v_subb_co_u32", "u32 u32 u32", [](Lane& x) { return with_carry(x, x.a - x.b - x.flag); },
      kOut | kFlagIn);
  r.add(
      "v_subbrev_co_u32", "u32 u32 u32", [](Lane& x) { return with_carry(x, x.b - x.a - x.flag); },
      kOut | kFlagIn);
  r.add("u32", "v_add3_#", "# # # #", [](Lane& x) { return x.a + x.b + x.c; });
  r.add("u32", "v_xad_#", "# # # #", [](Lane& x) { return (x.a ^ x.b) + x.c; });
  r.add("u32", "v_lshl_add_#", "# # # #", [](Lane& x) { return (x.a << x.b % 32) + x.c; });
  r.add("u32", "v_add_lshl_#", "# # # #", [](Lane& x) { return (x.a + x.b) << x.c % 32; });
  r.add("u64", "v_lshl_add_#", "# # u32 #",
        [](Lane& x) { return (x.a << (x.b % 8 > 4 ? 0 : x.b % 8)) + x.c; });
  r.add("u32", "v_lerp_u8", "# # # #", byte_averages);
}

void add_products(VectorRules& r) {
  const auto multiply_add = [](Lane& x) { return x.a * x.b + x.c; };
  r.add("u32", "v_mul_lo_#", "# # #", [](Lane& x) { return x.a * x.b; });
  r.add("i32", "v_mul_lo_#", "# # #", [](Lane& x) { return x.a * x.b; });
  r.add("u16", "v_mul_lo_#", "# # #", [](Lane& x) { return x.a * x.b; }, kSaturates);
  for (const std::string s : {"u", "i"}) {
    const auto short_product = [part = s == "u" ? field : signed_field](Lane& x) {
      return part(x.a, 0, 24) * part(x.b, 0, 24);
    };
    r.add(s, "v_mul_hi_#32", "#32 #32 #32", [](Lane& x) { return x.a * x.b >> 32; });
    r.add(s, "v_mul_#32_#24", "#32 #32 #32", short_product, kSaturates);
    r.add(s, "v_mul_hi_#32_#24", "#32 #32 #32", [=](Lane& x) { return short_product(x) >> 32; });
    r.add(s, "v_mad_#32_#24", "#32 #32 #32 #32", [=](Lane& x) { return short_product(x) + x.c; }, kSaturates);
    r.add(s, "v_mad_#16", "#16 #16 #16 #16", multiply_add, kSaturates | kKeepsOtherHalf);
    r.add(s, "v_mad_legacy_#16", "#16 #16 #16 #16", multiply_add, kSaturates);
    r.add(s, "v_mad_#32_#16", "#32 #16 #16 #32", multiply_add, kSaturates);
    r.add(s, "v_mad_#64_#32", "#64 #32 #32 #64", long_multiply_add, kSaturates | kFlagOut);
  }
}

void add_distances(VectorRules& r) {
  r.add(
      "u32", "v_sad_u8", "# # # #", [](Lane& x) { return sum_of_distances(x.a, x.b, 8) + x.c; }, kSaturates);
  r.add(
      "u32", "v_sad_u16", "# # # #", [](Lane& x) { return sum_of_distances(x.a, x.b, 16) + x.c; },
      kSaturates);
  r.add("u32", "v_sad_u32", "# # # #", [](Lane& x) { return distance(x.a, x.b) + x.c; }, kSaturates);
  r.add(
      "u32", "v_sad_hi_u8", "# # # #", [](Lane& x) { return (sum_of_distances(x.a, x.b, 8) << 16) + x.c; },
      kSaturates);
  r.add(
      "u32", "v_msad_u8", "# # # #", [](Lane& x) { return sum_of_distances(x.a, x.b, 8, true) + x.c; },
      kSaturates);
  r.add("v_qsad_pk_u16_u8", "u64 u64 u32 u64", [](Lane& x) { return four_sums_of_distances(x, 16, false); });
  r.add("v_mqsad_pk_u16_u8", "u64 u64 u32 u64", [](Lane& x) { return four_sums_of_distances(x, 16, true); });
  r.add("v_mqsad_u32_u8", "u128 u64 u32 u128", [](Lane& x) { return four_sums_of_distances(x, 32, true); });
}

void add_shifts(VectorRules& r) {
  for (const unsigned width : {16, 32, 64}) {
    const std::string w = std::to_string(width);
    const std::string count = width == 16 ? " u16 " : " u32 ";
    r.add(w, "v_lshlrev_b#", "u#" + count + "u#", [=](Lane& x) { return x.b << x.a % width; });
    r.add(w, "v_lshrrev_b#", "u#" + count + "u#", [=](Lane& x) { return x.b >> x.a % width; });
    r.add(w, "v_ashrrev_i#", "i#" + count + "i#", [=](Lane& x) { return x.b >> x.a % width; });
  }
  r.add("u32", "v_alignbit_b32", "# # # #", [](Lane& x) { return (x.a << 32 | x.b) >> x.c % 32; });
  r.add("u32", "v_alignbyte_b32", "# # # #", [](Lane& x) { return (x.a << 32 | x.b) >> x.c % 4 * 8; });
  r.add("u32", "v_bfe_u32", "# # # #", [](Lane& x) { return field(x.a, x.b % 32, x.c % 32); });
  r.add("u32", "v_bfe_i32", "i32 i32 # #", [](Lane& x) { return signed_field(x.a, x.b % 32, x.c % 32); });
  r.add("u32", "v_bfm_b32", "# # #", [](Lane& x) { return field(-1, 0, x.a % 32) << x.b % 32; });
  r.add("u32", "v_lshl_or_b32", "# # # #", [](Lane& x) { return x.a << x.b % 32 | x.c; });
}

void add_bits(VectorRules& r) {
  r.add("u32", "v_mov_b32", "# #", [](Lane& x) { return x.a; });
  r.add("u64", "v_mov_b64", "# #", [](Lane& x) { return x.a; });
  r.add(
      "u32", "v_cndmask_b32", "# # #", [](Lane& x) { return x.flag ? x.b : x.a; },
      kFlagIn | kTakesFloatModifiers);
  r.add("u32", "v_not_b32", "# #", [](Lane& x) { return ~x.a; });
  r.add("u32", "v_and_b32", "# # #", [](Lane& x) { return x.a & x.b; });
  r.add("u32", "v_or_b32", "# # #", [](Lane& x) { return x.a | x.b; });
  r.add("u32", "v_xor_b32", "# # #", [](Lane& x) { return x.a ^ x.b; });
  r.add("u32", "v_xnor_b32", "# # #", [](Lane& x) { return ~(x.a ^ x.b); });
  r.add("u32", "v_or3_b32", "# # # #", [](Lane& x) { return x.a | x.b | x.c; });
  r.add("u32", "v_and_or_b32", "# # # #", [](Lane& x) { return (x.a & x.b) | x.c; });
  r.add("u32", "v_bfi_b32", "# # # #", [](Lane& x) { return (x.a & x.b) | (~x.a & x.c); });
  r.add("u32", "v_bitop3_b32", "# # # #", looked_up_bits, kTruthTable);
  r.add("u16", "v_bitop3_b16", "# # # #", looked_up_bits, kTruthTable | kKeepsOtherHalf);
  r.add("u32", "v_perm_b32", "# # # #", permuted_bytes);
  r.add("u32", "v_bfrev_b32", "# #", [](Lane& x) { return reversed(x.a, 32); });
  r.add("u32", "v_ffbl_b32", "# #", [](Lane& x) { return lowest_one(x.a, 32); });
  r.add("u32", "v_ffbh_u32", "# #", [](Lane& x) { return zeros_above_highest_one(x.a, 32); });
  r.add("i32", "v_ffbh_i32", "# #", [](Lane& x) { return sign_bits(x.a, 32); });
  r.add("u32", "v_bcnt_u32_b32", "# # #", [](Lane& x) { return count_ones(x.a, 32) + x.b; });
  r.add("u32", "v_mbcnt_lo_u32_b32", "# # #", [](Lane& x) { return count_ones(x.a, x.id) + x.b; });
  r.add("u32", "v_mbcnt_hi_u32_b32", "# # #", [](Lane& x) { return count_ones(x.a << 32, x.id) + x.b; });
}

}  // namespace

void add_integer_rules(VectorRules& rules) {
  add_arithmetic(rules);
  add_products(rules);
  add_distances(rules);
  add_shifts(rules);
  add_bits(rules);
}

}  // namespace lanediff::oracle
