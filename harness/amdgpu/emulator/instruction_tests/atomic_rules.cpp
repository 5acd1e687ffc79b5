#include "emulator/instruction_tests/atomic_rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanediff::oracle {
namespace {

using In = const AtomicInputs&;
using Rules = std::vector<AtomicRule>;

void add_integers(Rules& r, const std::string& w) {
  const std::string x2 = w == "64" ? "_x2" : "";
  const Kind u = Kind::named("u" + w);
  const Kind i = Kind::named("i" + w);
  const auto lesser = [](In x) { return std::min(x.old, x.data); };
  const auto greater = [](In x) { return std::max(x.old, x.data); };
  r.insert(r.end(),
           {
               {"add" + x2, "add_u" + w, u, [](In x) { return x.old + x.data; }},
               {"sub" + x2, "sub_u" + w, u, [](In x) { return x.old - x.data; }},
               {"", "rsub_u" + w, u, [](In x) { return x.data - x.old; }},
               {"inc" + x2, "inc_u" + w, u, [](In x) { return x.old >= x.data ? 0 : x.old + 1; }},
               {"dec" + x2, "dec_u" + w, u,
                [](In x) { return x.old == 0 || x.old > x.data ? x.data : x.old - 1; }},
               {"smin" + x2, "min_i" + w, i, lesser},
               {"umin" + x2, "min_u" + w, u, lesser},
               {"smax" + x2, "max_i" + w, i, greater},
               {"umax" + x2, "max_u" + w, u, greater},
               {"and" + x2, "and_b" + w, u, [](In x) { return x.old & x.data; }},
               {"or" + x2, "or_b" + w, u, [](In x) { return x.old | x.data; }},
               {"xor" + x2, "xor_b" + w, u, [](In x) { return x.old ^ x.data; }},
               {"swap" + x2, "wrxchg_b" + w, u, [](In x) { return x.data; }},
               {"cmpswap" + x2, "", u, [](In x) { return x.old == x.second ? x.data : x.old; }, true},
               {"", "cmpst_b" + w, u, [](In x) { return x.old == x.data ? x.second : x.old; }, true},
               {"", "cmpstore_b" + w, u, [](In x) { return x.old == x.second ? x.data : x.old; }, true},
               {"", "mskor_b" + w, u, [](In x) { return (x.old & ~x.data) | x.second; }, true},
           });
}

Wide clamped_difference(In x) { return std::max<Wide>(x.old - x.data, 0); }

u64 input(In x, const FloatFormat& f, u64 bits) { return x.flushes_inputs ? f.flushed(bits) : bits; }

u64 float_sum(In x, const FloatFormat& f) {
  if (f.is_nan(x.old) || f.is_nan(x.data)) return (f.is_nan(x.old) ? x.old : x.data) | f.quiet_bit();
  const u64 sum = f.add(input(x, f, x.old), input(x, f, x.data));
  return x.flushes_result ? f.flushed(sum) : sum;
}

// Flushing decides which one is picked, but does not change it.
u64 lesser_or_greater(In x, const FloatFormat& f, bool greater) {
  if (x.prefers_numbers && f.is_nan(x.old) && f.is_nan(x.data)) return x.data | f.quiet_bit();
  if (!x.prefers_numbers && f.is_signaling(x.old)) return x.old | f.quiet_bit();
  if (!x.prefers_numbers && f.is_signaling(x.data)) return x.data | f.quiet_bit();
  if (f.is_nan(x.data)) return x.old;
  if (f.is_nan(x.old)) return x.data;
  const auto rank = [&](u64 bits) { return f.is_negative(bits) ? -1 - Wide{f.magnitude(bits)} : Wide{bits}; };
  const Wide lead = rank(input(x, f, x.data)) - rank(input(x, f, x.old));
  return (greater ? lead > 0 : lead < 0) ? x.data : x.old;
}

void add_floats(Rules& r, const std::string& t) {
  const Kind kind = Kind::named(t);
  const FloatFormat f = kind.format;
  const std::string add = (kind.width == 16 ? "pk_add_" : "add_") + t;
  r.push_back(
      {add, add, kind, [=](In x) { return float_sum(t == "f64" ? AtomicInputs{x.old, x.data} : x, f); }});
  if (kind.width == 16) return;
  const std::string x2 = t == "f64" ? "_x2" : "";
  for (const std::string stem : {"min", "max"}) {
    const auto pick = [=](In x) {
      const u64 picked = lesser_or_greater(x, f, stem == "max");
      return x.prefers_numbers ? input(x, f, picked) : picked;
    };
    r.push_back({fmt::format("f{}{}", stem, x2), fmt::format("{}_{}", stem, t), kind, pick});
    if (t == "f64") r.push_back({stem + "_f64", "", kind, pick});
  }
  const auto swap_if = [=](In x, Wide expected, Wide replacement) {
    return input(x, f, f.value(input(x, f, x.old)) == f.value(input(x, f, expected)) ? replacement : x.old);
  };
  r.push_back({"", "cmpst_" + t, kind, [=](In x) { return swap_if(x, x.data, x.second); }, true});
  r.push_back(
      {"fcmpswap" + x2, "cmpstore_" + t, kind, [=](In x) { return swap_if(x, x.second, x.data); }, true});
}

}  // namespace

const std::vector<AtomicRule>& atomic_rules() {
  static const Rules all = [] {
    Rules rules{{"", "wrap_b32", Kind::named("u32"),
                 [](In x) { return x.old >= x.data ? x.old - x.data : x.old + x.second; }, true},
                {"csub", "", Kind::named("u32"), clamped_difference},
                {"sub_clamp_u32", "sub_clamp_u32", Kind::named("u32"), clamped_difference},
                {"cond_sub_u32", "cond_sub_u32", Kind::named("u32"),
                 [](In x) { return x.old >= x.data ? x.old - x.data : x.old; }}};
    for (const char* w : {"32", "64"}) add_integers(rules, w);
    for (const char* t : {"f16", "bf16", "f32", "f64"}) add_floats(rules, t);
    return rules;
  }();
  return all;
}

}  // namespace lanediff::oracle
