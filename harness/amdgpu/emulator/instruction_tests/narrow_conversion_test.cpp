#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "emulator/instruction_tests/register_trials.h"
#include "emulator/instruction_tests/tested_opcodes.h"
#include "isa/opcode_survey.h"

namespace lanediff {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;
using oracle::TestedOpcodes;

constexpr unsigned kValues = 64, kMoreValues = 80, kRandom = 62, kScale = 63, kResult = 96;

// The first test finds the conversions in the survey, so it misses none.
const TestedOpcodes kTested({"v_cvt_sr_*", "v_cvt_*fp[468]*", "v_cvt_*bf[468]*", "v_prng_b32"});

const std::regex kConversion(R"(v_cvt_(scalef32_)?(sr_)?(pk_|pk32_|2xpk16_)?([bf]+p?\d+)_([bf]+p?\d+))");

bool is_narrow_conversion(const std::string& name) {
  static const std::regex pattern("^v_cvt_(sr_|.*(fp|bf)[468])");
  return std::regex_search(name, pattern);
}

// Follows the pseudo-code of CDNA4, section 12.11, with APFloat for the arithmetic.
class Conversion {
 public:
  Conversion(const std::string& target, const std::string& name, unsigned selector)
      : name_(name), selector_(selector), random_(selector) {
    std::smatch parts;
    EXPECT_TRUE(std::regex_match(name, parts, kConversion)) << name;
    is_scaled_ = parts[1].matched;
    is_stochastic_ = parts[2].matched;
    count_ = !parts[3].matched ? 1 : parts[3] == "pk_" ? 2 : 32;
    to_ = &semantics_of(parts.str(4), target);
    from_ = &semantics_of(parts.str(5), target);
    value_sources_ = parts[5] == "f32" && !is_stochastic_ ? 2 : 1;
  }

  RegisterTrial trial() {
    RegisterTrial trial{code()};
    for (u32& word : trial.before.words) word = random_();
    std::vector<std::vector<u64>> results(kMaxLanes);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      u32 seed = lane * kSeedStep;
      const double scale = is_scaled_ ? std::ldexp(1, static_cast<int>(lane % 8) - 4) : 1;
      for (unsigned i = 0; i < count_; ++i, seed = seed * 2 ^ (seed >> 31) * 0xc5) {
        const u64 code = widens() ? any_narrow_code(lane, i) : encoded(any_value_in_range() * scale, *from_);
        trial.before.set(i % value_sources_ == 0 ? kValues : kMoreValues, lane,
                         first_item(source_bits(), *from_) + i / value_sources_, width_of(*from_), code);
        const double x = decoded(code, *from_);
        results[lane].push_back(widens() ? encoded(x * scale, *to_) : narrowed(x / scale, seed));
      }
    }
    trial.after = trial.before;
    for (unsigned lane = 1; lane < kMaxLanes; ++lane) {
      for (unsigned i = 0; i < count_; ++i)
        trial.after.set(kResult, lane, first_item(result_bits(), *to_) + i, width_of(*to_), results[lane][i]);
    }
    return trial;
  }

 private:
  static constexpr u32 kSeedStep = 0x9e3779b9;

  bool widens() const { return width_of(*to_) > width_of(*from_); }
  unsigned source_bits() const { return count_ / value_sources_ * width_of(*from_); }
  unsigned result_bits() const { return count_ * width_of(*to_); }
  unsigned part(unsigned bits) const { return bits >= 32 ? 0 : selector_ % (32 / bits); }
  unsigned first_item(unsigned bits, const llvm::fltSemantics& format) const {
    return part(bits) * bits / width_of(format);
  }

  // Between the selectors and the lanes, this reaches every code but the NaNs.
  u64 any_narrow_code(unsigned lane, unsigned i) const {
    const u64 code = (selector_ * kMaxLanes + lane + 37 * i) & low_bits(width_of(*from_));
    return std::isnan(decoded(code, *from_)) ? 0 : code;
  }

  // In eighths of the way between two neighbours in the narrow format, so that ties are common.
  double any_value_in_range() {
    const u64 largest = APFloat::getLargest(*to_).bitcastToAPInt().getZExtValue();
    const u64 below = random_() % largest;
    const double value = std::lerp(decoded(below, *to_), decoded(below + 1, *to_), (random_() % 8) / 8.0);
    // f16 must hold it when it is scaled.
    return (random_() % 2 == 0 ? 1 : -1) * (width_of(*from_) == 16 && value > 4096 ? 1 : value);
  }

  u64 narrowed(double x, u32 seed) const {
    if (!is_stochastic_) return encoded(x, *to_);
    const u64 inner = encoded(x, *to_, RoundingMode::TowardZero);
    const u64 outer = encoded(x, *to_, x < 0 ? RoundingMode::TowardNegative : RoundingMode::TowardPositive);
    if (inner == outer) return inner;
    const double fraction = (x - decoded(inner, *to_)) / (decoded(outer, *to_) - decoded(inner, *to_));
    return fraction + seed * 0x1p-32 >= 1 ? outer : inner;
  }

  std::string selects(unsigned sources) const {
    const unsigned from = part(source_bits());
    const unsigned to = part(result_bits());
    if (widens() && !is_scaled_) return fmt::format(" src0_sel:{}_{}", count_ == 1 ? "BYTE" : "WORD", from);
    if (from + to == 0) return "";
    if (result_bits() == 8) return fmt::format(" op_sel:[{},0,{},{}]", from, to % 2, to / 2);
    return fmt::format(" op_sel:[{},{},{}{}]", from % 2, from / 2, sources == 3 ? "0," : "", to);
  }

  std::string code() const {
    std::vector<std::string> sources{vgprs(kValues, (source_bits() + 31) / 32)};
    if (value_sources_ == 2) sources.push_back(vgprs(kMoreValues, (source_bits() + 31) / 32));
    if (is_stochastic_) sources.push_back(vgprs(kRandom, 1));
    if (is_scaled_) sources.push_back(vgprs(kScale, 1));
    std::string text = name_ + ' ' + vgprs(kResult, (result_bits() + 31) / 32);
    for (const std::string& source : sources) text += ", " + source;
    // Only the scale's exponent counts, and lane 0 is off.
    return fmt::format(
        "s_mov_b32 s32, {0}\nv_mul_lo_u32 v{1}, v0, s32\nv_and_b32 v{2}, 7, v0\nv_lshlrev_b32 v{2}, 23, "
        "v{2}\n"
        "v_add_u32 v{2}, 0xbdc12345, v{2}\ns_mov_b64 exec, -2\n{3}{4}",
        kSeedStep, kRandom, kScale, text, selects(sources.size()));
  }

  std::string name_;
  unsigned selector_;
  std::mt19937 random_;
  bool is_scaled_;
  bool is_stochastic_;
  unsigned count_;
  unsigned value_sources_;
  const llvm::fltSemantics* from_;
  const llvm::fltSemantics* to_;
};

TEST(NarrowConversion, EveryOpcodeAgreesWithAPFloat) {
  for (const std::string target : {"gfx942", "gfx950"}) {
    std::vector<RegisterTrial> trials;
    for (const SurveyedOpcode& opcode : survey_opcodes(Target::parse(target))) {
      if (!is_narrow_conversion(opcode.name)) continue;
      const bool has_selects = !std::regex_search(opcode.name, std::regex("pk32|pk16"));
      for (unsigned selector = 0; selector < (has_selects ? 4 : 1); ++selector)
        trials.push_back(Conversion(target, opcode.name, selector).trial());
    }
    EXPECT_GE(trials.size(), 32);
    expect_trials(target, trials);
  }
}

// From v64 and v65 to v96, which starts as zero.
RegisterTrial converting(const std::string& code, u32 a, u32 b, u32 result) {
  RegisterTrial trial{code};
  trial.before.fill(kValues, a);
  trial.before.fill(kValues + 1, b);
  trial.after = trial.before;
  trial.after.fill(kResult, result);
  return trial;
}

constexpr u32 kOne = 0x3f800000, kMillion = 0x49742400, kInfinity = 0x7f800000, kNan = 0x7fc00000,
              kSign = 1U << 31;

// The tables in CDNA3, section 7.2, and CDNA4, section 7.3.
TEST(NarrowConversion, OverflowsAsModeSays) {
  const std::string fp8 = "v_cvt_pk_fp8_f32 v96, v64, v65";
  const std::string bf8 = "v_cvt_pk_bf8_f32 v96, v64, v65";
  const std::string clamp = kSetF16Overflow;
  expect_trials("gfx942", {converting(fp8, kMillion, kSign | kInfinity, 0x8080),
                           converting(clamp + fp8, kMillion, kSign | kInfinity, 0xff7f),
                           converting(clamp + bf8, kNan, kSign | 1, 0x0080),
                           converting("v_cvt_f32_fp8 v96, v64", 0x80, 0, kSign | kNan)});
  expect_trials(
      "gfx950",
      {converting(fp8, kMillion, kSign | kInfinity, 0xff7f),
       converting(clamp + fp8, kMillion, kSign | kInfinity, 0xfe7e),
       converting(bf8, kMillion, kSign | kInfinity, 0xfc7c), converting(clamp + bf8, kMillion, kNan, 0x7e7b),
       converting("v_cvt_pk_fp8_f32 v96, -v64, |v65|", kOne, kSign | kOne, 0x38b8),
       converting("v_cvt_f32_fp8 v96, v64", 0x7f, 0, kNan),
       converting("v_cvt_scalef32_f32_fp8 v96, v64, v65", 0x38, kInfinity, kNan),
       converting("v_cvt_scalef32_pk_fp4_f32 v96, v64, v65, 2.0", kMillion, kSign | kInfinity, 0xf7),
       converting(clamp + "v_cvt_pk_f16_f32 v96, v64, v65", kMillion, kInfinity, 0x7c007bff),
       converting(clamp + "v_cvt_scalef32_f16_bf8 v96, v64, 4.0", 0x7b, 0, 0x7bff)});
}

TEST(F16Overflow, ClampsOverflowsButNotInfinities) {
  const std::string clamp = kSetF16Overflow;
  expect_trials("gfx900",
                {converting("v_add_f16 v96, v64, v65", 0x7bff, 0x7bff, 0x7c00),
                 converting(clamp + "v_add_f16 v96, v64, v65", 0xfbff, 0xfbff, 0xfbff),
                 converting(clamp + "v_add_f16 v96, v64, v65", 0x3c01, 0x1000, 0x3c02),
                 converting(clamp + "v_pk_mul_f16 v96, v64, v65", 0x7c007000, 0x70007000, 0x7c007bff),
                 converting(clamp + "v_cvt_f16_f32 v96, v64", kMillion, 0, 0x7bff),
                 converting(clamp + "v_exp_f16 v96, v64", 0x7000, 0, 0x7bff),
                 converting(clamp + "v_rcp_f16 v96, v64", 0, 0, 0x7bff)});
}

TEST(NarrowConversion, RandomBitsComeFromAShiftRegister) {
  expect_trials("gfx950", {converting("v_prng_b32 v96, v64", 0x40000001, 0, 0x80000002),
                           converting("v_prng_b32 v96, v64", 0x80000002, 0, 0xc1)});
}

TEST(NarrowConversion, RefusesANanInAFormatWithoutOne) {
  EXPECT_THAT(refusal_of("gfx950", "v_mov_b32 v64, -1\nv_cvt_scalef32_pk_fp4_f32 v96, v64, v64, 1.0"),
              testing::HasSubstr("NaN"));
}

}  // namespace
}  // namespace lanediff
