#include "emulator/instruction_tests/scalar_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emulator/instruction_tests/bit_loops.h"

namespace lanediff::oracle {
namespace {

using In = ScalarInputs;
using Rules = std::vector<ScalarRule>;

constexpr bool kTestsZero = true;

Wide with_carry(In& x, Wide exact) {
  x.scc = exact != static_cast<u32>(exact);
  return exact;
}

Wide with_overflow(In& x, Wide exact) {
  x.scc = exact != static_cast<i32>(exact);
  return exact;
}

void add_arithmetic(Rules& r) {
  const std::string u = "u32 u32 u32";
  const std::string i = "i32 i32 i32";
  const auto product = [](In& x) { return x.a * x.b; };
  r.insert(
      r.end(),
      {
          {"s_add_u32", u, [](In& x) { return with_carry(x, x.a + x.b); }},
          {"s_sub_u32", u, [](In& x) { return with_carry(x, x.a - x.b); }},
          {"s_addc_u32", u, [](In& x) { return with_carry(x, x.a + x.b + x.scc); }},
          {"s_subb_u32", u, [](In& x) { return with_carry(x, x.a - x.b - x.scc); }},
          {"s_add_i32", i, [](In& x) { return with_overflow(x, x.a + x.b); }},
          {"s_sub_i32", i, [](In& x) { return with_overflow(x, x.a - x.b); }},
          {"s_mul_i32", i, product},
          {"s_mul_hi_i32", i, [=](In& x) { return product(x) >> 32; }},
          {"s_mul_hi_u32", u, [=](In& x) { return product(x) >> 32; }},
          {"s_add_nc_u64", "u64 u64 u64", [](In& x) { return x.a + x.b; }},
          {"s_sub_nc_u64", "u64 u64 u64", [](In& x) { return x.a - x.b; }},
          {"s_mul_u64", "u64 u64 u64", [](In& x) { return static_cast<u64>(x.a) * static_cast<u64>(x.b); }},
          {"s_abs_i32", "i32 i32", [](In& x) { return distance(x.a, 0); }, kTestsZero},
          {"s_absdiff_i32", i, [](In& x) { return distance(signed_field(x.a - x.b, 0, 32), 0); }, kTestsZero},
          {"s_movk_i32", "i32 i16", [](In& x) { return x.a; }},
          {"s_cmovk_i32", "i32 i16", [](In& x) { return x.scc ? x.a : x.old; }},
          {"s_addk_i32", "i32 i16", [](In& x) { return with_overflow(x, x.old + x.a); }},
          {"s_mulk_i32", "i32 i16", [](In& x) { return x.old * x.a; }},
          {"s_sext_i32_i8", "i32 i32", [](In& x) { return signed_field(x.a, 0, 8); }},
          {"s_sext_i32_i16", "i32 i32", [](In& x) { return signed_field(x.a, 0, 16); }},
          {"s_pack_ll_b32_b16", u, [](In& x) { return x.b << 16 | field(x.a, 0, 16); }},
          {"s_pack_lh_b32_b16", u, [](In& x) { return x.b >> 16 << 16 | field(x.a, 0, 16); }},
          {"s_pack_hh_b32_b16", u, [](In& x) { return x.b >> 16 << 16 | x.a >> 16; }},
          {"s_pack_hl_b32_b16", u, [](In& x) { return x.b << 16 | x.a >> 16; }},
          {"s_bitreplicate_b64_b32", "u64 u32",
           [](In& x) { return from_bits(64, [&](unsigned n) { return field(x.a, n / 2, 1); }); }},
      });
  for (const unsigned by : {1, 2, 3, 4}) {
    r.push_back({"s_lshl" + std::to_string(by) + "_add_u32", u,
                 [=](In& x) { return with_carry(x, (x.a << by) + x.b); }});
  }
  for (const std::string& kinds : {u, i}) {
    r.push_back(
        {"s_min_" + kinds.substr(0, 3), kinds, [](In& x) { return x.scc = x.a < x.b, std::min(x.a, x.b); }});
    r.push_back(
        {"s_max_" + kinds.substr(0, 3), kinds, [](In& x) { return x.scc = x.a >= x.b, std::max(x.a, x.b); }});
  }
}

void add_compares(Rules& r) {
  // The place in this list is a mask: 1 for less, 2 for equal, 4 for greater.
  for (unsigned mask = 1; const std::string relation : {"lt", "eq", "le", "gt", "lg", "ge"}) {
    const auto holds = [=](In& x) { return x.scc = (mask & (x.a < x.b ? 1 : x.a == x.b ? 2 : 4)) != 0; };
    r.push_back({"s_cmp_" + relation + "_i32", "- i32 i32", holds});
    r.push_back({"s_cmp_" + relation + "_u32", "- u32 u32", holds});
    r.push_back({"s_cmpk_" + relation + "_i32", "- i32 i16", holds});
    r.push_back({"s_cmpk_" + relation + "_u32", "- u32 u16", holds});
    if (relation == "eq" || relation == "lg") r.push_back({"s_cmp_" + relation + "_u64", "- u64 u64", holds});
    ++mask;
  }
}

void add_logic(Rules& r) {
  using Logic = Wide (*)(Wide, Wide);
  const std::pair<std::string, Logic> operations[]{
      {"and", [](Wide a, Wide b) { return a & b; }},    {"nand", [](Wide a, Wide b) { return ~(a & b); }},
      {"or", [](Wide a, Wide b) { return a | b; }},     {"nor", [](Wide a, Wide b) { return ~(a | b); }},
      {"xor", [](Wide a, Wide b) { return a ^ b; }},    {"xnor", [](Wide a, Wide b) { return ~(a ^ b); }},
      {"andn1", [](Wide a, Wide b) { return ~a & b; }}, {"andn2", [](Wide a, Wide b) { return a & ~b; }},
      {"orn1", [](Wide a, Wide b) { return ~a | b; }},  {"orn2", [](Wide a, Wide b) { return a | ~b; }},
  };
  for (const auto& [name, logic] : operations) {
    for (const unsigned width : {32, 64}) {
      const auto to_exec = [=](In& x) {
        const u64 saved = x.exec;
        const u64 result = field(logic(x.a, saved), 0, width);
        x.exec = (saved & ~low_bits(width)) | result;
        x.scc = result != 0;
        return saved;
      };
      const std::string kinds = width == 32 ? "u32 u32" : "u64 u64";
      r.push_back({fmt::format("s_{}_saveexec_b{}", name, width), kinds, to_exec});
      if (name.starts_with("andn"))
        r.push_back(
            {fmt::format("s_{}_wrexec_b{}", name, width), kinds, [=](In& x) { return to_exec(x), x.exec; }});
    }
    if (name.ends_with("1")) continue;
    r.push_back({"s_" + name + "_b32", "u32 u32 u32", [=](In& x) { return logic(x.a, x.b); }, kTestsZero});
    r.push_back({"s_" + name + "_b64", "u64 u64 u64", [=](In& x) { return logic(x.a, x.b); }, kTestsZero});
  }
}

void add_bit_operations(Rules& r, unsigned n) {
  const std::string w = std::to_string(n);
  const std::string u = "u" + w;
  const std::string unary = u + ' ' + u;
  const std::string shift = unary + " u32";
  const std::string signed_shift = "i" + w + " i" + w + " u32";
  const std::string count = "i32 " + u;
  const auto width = [=](const In& x) { return std::min<unsigned>(field(x.b, 16, 7), n); };
  r.insert(
      r.end(),
      {
          {"s_mov_b" + w, unary, [](In& x) { return x.a; }},
          {"s_cmov_b" + w, unary, [](In& x) { return x.scc ? x.a : x.old; }},
          {"s_cselect_b" + w, unary + ' ' + u, [](In& x) { return x.scc ? x.a : x.b; }},
          {"s_not_b" + w, unary, [](In& x) { return ~x.a; }, kTestsZero},
          {"s_lshl_b" + w, shift, [=](In& x) { return x.a << x.b % n; }, kTestsZero},
          {"s_lshr_b" + w, shift, [=](In& x) { return x.a >> x.b % n; }, kTestsZero},
          {"s_ashr_i" + w, signed_shift, [=](In& x) { return x.a >> x.b % n; }, kTestsZero},
          {"s_bfm_b" + w, u + " u32 u32", [=](In& x) { return field(-1, 0, x.a % n) << x.b % n; }},
          {"s_bfe_u" + w, shift, [=](In& x) { return field(x.a, x.b % n, width(x)); }, kTestsZero},
          {"s_bfe_i" + w, signed_shift, [=](In& x) { return signed_field(x.a, x.b % n, width(x)); },
           kTestsZero},
          {"s_brev_b" + w, unary, [=](In& x) { return reversed(x.a, n); }},
          {"s_wqm_b" + w, unary,
           [=](In& x) { return from_bits(n, [&](unsigned i) { return field(x.a, i / 4 * 4, 4); }); },
           kTestsZero},
          {"s_quadmask_b" + w, unary,
           [=](In& x) { return from_bits(n / 4, [&](unsigned i) { return field(x.a, i * 4, 4); }); },
           kTestsZero},
          {"s_bcnt0_i32_b" + w, count, [=](In& x) { return count_ones(~x.a, n); }, kTestsZero},
          {"s_bcnt1_i32_b" + w, count, [=](In& x) { return count_ones(x.a, n); }, kTestsZero},
          {"s_ff0_i32_b" + w, count, [=](In& x) { return lowest_one(~x.a, n); }},
          {"s_ff1_i32_b" + w, count, [=](In& x) { return lowest_one(x.a, n); }},
          {"s_flbit_i32_b" + w, count, [=](In& x) { return zeros_above_highest_one(x.a, n); }},
          {n == 32 ? "s_flbit_i32" : "s_flbit_i32_i64", "i32 i" + w,
           [=](In& x) { return sign_bits(x.a, n); }},
          {"s_bitset0_b" + w, u + " u32", [=](In& x) { return x.old & ~(Wide{1} << x.a % n); }},
          {"s_bitset1_b" + w, u + " u32", [=](In& x) { return x.old | Wide{1} << x.a % n; }},
          {"s_bitcmp0_b" + w, "- " + u + " u32", [=](In& x) { return x.scc = field(x.a, x.b % n, 1) == 0; }},
          {"s_bitcmp1_b" + w, "- " + u + " u32", [=](In& x) { return x.scc = field(x.a, x.b % n, 1) == 1; }},
      });
}

}  // namespace

const std::vector<ScalarRule>& scalar_rules() {
  static const Rules all = [] {
    Rules rules;
    add_arithmetic(rules);
    add_compares(rules);
    add_logic(rules);
    add_bit_operations(rules, 32);
    add_bit_operations(rules, 64);
    return rules;
  }();
  return all;
}

}  // namespace lanediff::oracle
