// The vector instructions that RDNA 4 adds, renames or changes (RDNA4, chapter 16).

#include "emulator/instruction_tests/vector_rules.h"

namespace lanediff::oracle {
namespace {

// One of minimum, maximum, minimumNumber and maximumNumber (section 13.3).
struct Pick {
  bool takes_greater;
  bool prefers_numbers;

  u64 operator()(const FloatFormat& f, u64 a, u64 b) const {
    if (prefers_numbers && f.is_nan(a) != f.is_nan(b)) return f.is_nan(a) ? b : a;
    if (f.is_nan(a) || f.is_nan(b)) return (f.is_nan(a) ? a : b) | f.quiet_bit();
    const bool a_is_less = f.is_zero(a) && f.is_zero(b) ? f.is_negative(a) : f.value(a) < f.value(b);
    return a_is_less != takes_greater ? a : b;
  }
};

// MODE flushes only their sources.
constexpr u32 kPicks = kExactNan | kNeverFlushesResult;

// Against the pseudocode, -0 is less than +0 here too (docs/errata.md).
Wide median(Lane& x) {
  const FloatFormat& f = x.in;
  constexpr Pick kLesser{false, true}, kGreater{true, true};
  if (f.is_nan(x.a) || f.is_nan(x.b) || f.is_nan(x.c)) return kLesser(f, kLesser(f, x.a, x.b), x.c);
  return kGreater(f, kLesser(f, x.a, x.b), kLesser(f, kGreater(f, x.a, x.b), x.c));
}

void add_picks(VectorRules& r, const std::string& t, bool greater, bool prefers_numbers) {
  const auto word = [=](bool is_greater) {
    return std::string(is_greater ? "max" : "min") + (prefers_numbers ? "" : "imum");
  };
  const std::string tail = prefers_numbers ? "_num_#" : "_#";
  const Pick pick{greater, prefers_numbers};
  const Pick opposite{!greater, prefers_numbers};
  const auto of_two = [=](Lane& x) { return pick(x.in, x.a, x.b); };
  r.add(t, "v_" + word(greater) + tail, "# # #", of_two, kPicks);
  if (t == "f16") r.add(t, "v_pk_" + word(greater) + tail, "# # #", of_two, kPicks | kPacked);
  if (t == "f64") return;
  r.add(
      t, "v_" + word(greater) + '3' + tail, "# # # #", [=](Lane& x) { return pick(x.in, of_two(x), x.c); },
      kPicks);
  r.add(
      t, "v_" + word(greater) + word(!greater) + tail, "# # # #",
      [=](Lane& x) { return opposite(x.in, of_two(x), x.c); }, kPicks);
}

}  // namespace

void add_rdna4_rules(VectorRules& rules) {
  // The float dot products have tests of their own, and CDNA 4's minimum and maximum obey other modes.
  std::erase_if(rules, [](const VectorRule& rule) {
    return rule.has(kHalfPairs) || rule.name.find("imum3") != std::string::npos;
  });
  for (const char* t : {"f16", "f32", "f64"}) {
    for (unsigned kind = 0; kind < 4; ++kind) add_picks(rules, t, bit(kind, 0), bit(kind, 1));
  }
  for (const char* t : {"f16", "f32"}) rules.add(t, "v_med3_num_#", "# # # #", median, kPicks);
  rules.alias("v_mad_co_u64_u32", "v_mad_u64_u32");
  rules.alias("v_mad_co_i64_i32", "v_mad_i64_i32");
}

}  // namespace lanediff::oracle
