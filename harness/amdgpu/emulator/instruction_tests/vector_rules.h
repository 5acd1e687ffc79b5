#pragma once

// What each vector ALU instruction computes in one lane, written from chapter 12 of the manuals and not from
// the emulator's rows.

#include <functional>

#include "emulator/instruction_tests/operands.h"

namespace lanediff::oracle {

// Sources arrive selected, modified and flushed. Integers are numbers, and floats are bit patterns.
struct Lane {
  Wide a = 0;
  Wide b = 0;
  Wide c = 0;
  // The upper halves of `a` and `b`, for kHalfPairs.
  u64 a_high = 0;
  u64 b_high = 0;
  // The carry or condition, in and out.
  bool flag = false;
  // Set by a rule for operands that the instruction is not meant for.
  bool is_unspecified = false;
  unsigned id = 0;
  u32 mode = 0;
  u32 truth_table = 0;
  // For kSignedByNeg: a bit for each source.
  u32 signed_sources = 0;
  // Of the first source and of the result, which rounds as MODE says.
  FloatFormat in;
  FloatFormat out;

  bool is_ieee() const { return (mode & mode::kIeee) != 0; }
  // `result`, which is a * b + `addend`; or zero, if f32 outputs are flushed and it is normal only by the
  // coarse rounding of denormals.
  u64 unless_tiny(u64 result, u64 addend = 0) const {
    const u64 smallest = u64{1} << out.mantissa_bits;
    const bool is_tiny = out.width() == 32 && (mode & mode::kKeepF32OutputDenormals) == 0 &&
                         out.magnitude(result) == smallest &&
                         out.magnitude(out.fma(a, b, addend, 1)) < 2 * smallest;
    return is_tiny ? result & out.sign() : result;
  }
};

enum Quirk : u32 {
  kFlagIn = 1 << 0,
  kFlagOut = 1 << 1,
  kWritesExec = 1 << 2,
  // The flag comes from VCC, and the assembly text does not say so.
  kImpliedFlag = 1 << 3,
  kAccumulates = 1 << 4,
  kLiteralSecond = 1 << 5,
  kLiteralThird = 1 << 6,
  kKeepsOtherHalf = 1 << 7,
  kWritesHighHalf = 1 << 8,
  kPacked = 1 << 9,
  kMixed = 1 << 10,
  kHalfPairs = 1 << 11,
  // An integer result obeys the clamp bit.
  kSaturates = 1 << 12,
  kAlwaysFlushes = 1 << 13,
  kNeverFlushesSources = 1 << 14,
  // It may be one unit in the last place off.
  kApproximate = 1 << 15,
  // The manuals say which NaN comes out.
  kExactNan = 1 << 16,
  kTruthTable = 1 << 17,
  // Untyped, yet it takes neg and abs.
  kTakesFloatModifiers = 1 << 18,
  // The first source must equal one of the others.
  kRepeatsSource = 1 << 19,
  // The result is two floats of 16 bits.
  kHalfPairResult = 1 << 20,
  kNeverFlushesResult = 1 << 21,
  // neg_lo says which of the first two sources are signed.
  kSignedByNeg = 1 << 22,
  // The output modifier works in any denormal mode.
  kAlwaysScales = 1 << 23,
};

struct VectorRule {
  // The kinds are the result's, or "-", and then the sources'.
  VectorRule(std::string mnemonic, const std::string& kinds, std::function<Wide(Lane&)> function,
             u32 quirk_bits = 0);

  bool has(u32 quirk) const { return (quirks & quirk) != 0; }
  bool has_half_result() const { return result.width == 16 && !has(kPacked | kHalfPairResult); }

  std::string name;
  Kind result;
  std::vector<Kind> sources;
  std::function<Wide(Lane&)> compute;
  u32 quirks;
};

class VectorRules : public std::vector<VectorRule> {
 public:
  // Each # in the name and the kinds stands for `suffix`.
  void add(std::string_view suffix, std::string_view name, std::string_view kinds,
           std::function<Wide(Lane&)> function, u32 quirks = 0);
  void add(std::string_view name, std::string_view kinds, std::function<Wide(Lane&)> function,
           u32 quirks = 0) {
    add("", name, kinds, std::move(function), quirks);
  }
  // Computes as an earlier rule does. `quirks` replace that rule's.
  void like(const std::string& name, const std::string& earlier, u32 quirks);
  void alias(const std::string& name, const std::string& earlier) {
    like(name, earlier, named(earlier).quirks);
  }
  const VectorRule& named(const std::string& name) const;
  VectorRule& named(const std::string& name);
};

void add_integer_rules(VectorRules& rules);
void add_float_rules(VectorRules& rules);
void add_conversion_rules(VectorRules& rules);
void add_division_rules(VectorRules& rules);
void add_compare_rules(VectorRules& rules);
void add_packed_rules(VectorRules& rules);
// These add to the others, and change some.
void add_rdna_rules(VectorRules& rules, Family family);
void add_rdna4_rules(VectorRules& rules);
void add_gcn3_rules(VectorRules& rules);

const VectorRules& vector_rules(Family family);

}  // namespace lanediff::oracle
