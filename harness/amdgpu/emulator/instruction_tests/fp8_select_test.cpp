// RDNA 4's fp8 conversions, which pick their bytes by op_sel and take DPP (RDNA4, sections 7.6 and 16.12).

#include <gtest/gtest.h>

#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/float_format.h"
#include "emulator/instruction_tests/register_trials.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

using llvm::RoundingMode;

struct Narrow {
  std::string name;
  const llvm::fltSemantics& format = semantics_of(name);

  u32 widened(u32 word, unsigned byte) const {
    return kSingle.from(decoded(field(word, 8 * byte, 8), format));
  }
  u64 nearest(u32 single) const { return encoded(kSingle.value(single), format); }

  // The random bits are added below the last place, and the rest is cut off.
  u64 stochastic(u32 single, u32 random) const {
    const double x = kSingle.value(single);
    const u64 inner = encoded(x, format, RoundingMode::TowardZero);
    const double fraction =
        (x - decoded(inner, format)) / (decoded(inner + 1, format) - decoded(inner, format));
    return inner + (fraction + random * 0x1p-32 >= 1 ? 1 : 0);
  }

  // Any bytes but NaNs.
  u32 any_bytes(Random& random) const {
    u32 word = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const u32 code = random.below(256);
      word = word << 8 | (std::isnan(decoded(code, format)) ? 0 : code);
    }
    return word;
  }

  // In eighths of the way between two finite neighbours.
  u32 any_single(Random& random) const {
    const u32 below = random.below(0x7b) | random.below(2) << 7;
    return kSingle.from(std::lerp(decoded(below, format), decoded(below + 1, format), random.below(8) / 8.0));
  }
};

// `each` gets a lane and its first source, which is v6 of that lane or, under DPP, of its neighbour.
using Each = std::function<void(State&, unsigned lane, u32 first)>;

void add(std::vector<Script>& scripts, const std::string& code, const Narrow& type, const Each& each) {
  const bool widens = code.find("_f32_" + type.name) != std::string::npos;
  const bool has_dpp = code.find("_dpp") != std::string::npos;
  const auto prepare = [=](State& x) {
    Random random(code);
    // They round the same in every mode.
    x.mode |= random.below(16);
    x.set_pair(kExec, random() | 0xff00);
    for (const unsigned lane : LanesOf(kAllLanes)) {
      x.v[6][lane] = widens ? type.any_bytes(random) : type.any_single(random);
      x.v[7][lane] = type.any_single(random);
    }
  };
  scripts.push_back({code, prepare,
                     [=](State& x) {
                       for (const unsigned lane : LanesOf(x.exec()))
                         each(x, lane, x.v[6][has_dpp ? lane ^ 1 : lane]);
                     },
                     kRdna4});
}

void insert(u32& word, unsigned low, unsigned width, u64 value) {
  word = (word & ~(low_bits(width) << low)) | value << low;
}

void add_conversions(std::vector<Script>& scripts, const Narrow& type, bool has_dpp) {
  const char* suffix = has_dpp ? "_dpp" : "";
  const char* control = has_dpp ? " row_xmask:1 fi:1" : "";
  add(scripts, fmt::format("v_cvt_f32_{}{} v4, v6{}", type.name, suffix, control), type,
      [=](State& x, unsigned lane, u32 first) { x.v[4][lane] = type.widened(first, 0); });
  for (unsigned byte = 0; byte < 4; ++byte) {
    add(scripts, fmt::format("v_cvt_f32_{}_e64{} v4, v6 byte_sel:{}{}", type.name, suffix, byte, control),
        type, [=](State& x, unsigned lane, u32 first) { x.v[4][lane] = type.widened(first, byte); });
    add(scripts,
        fmt::format("v_cvt_sr_{}_f32_e64{} v4, v6, v8 byte_sel:{}{}", type.name, suffix, byte, control), type,
        [=](State& x, unsigned lane, u32 first) {
          insert(x.v[4][lane], 8 * byte, 8, type.stochastic(first, x.v[8][lane]));
        });
  }
  for (const unsigned half : {0, 1}) {
    add(scripts,
        fmt::format("v_cvt_pk_{}_f32_e64{} v4.{}, v6, v7 op_sel:[0,0,{}]{}", type.name, suffix, "lh"[half],
                    half, control),
        type, [=](State& x, unsigned lane, u32 first) {
          insert(x.v[4][lane], 16 * half, 16, type.nearest(x.v[7][lane]) << 8 | type.nearest(first));
        });
    if (has_dpp) continue;
    const Each widen_pair = [=](State& x, unsigned lane, u32 first) {
      for (const unsigned i : {0, 1}) x.v[4 + i][lane] = type.widened(first, 2 * half + i);
    };
    add(scripts, fmt::format("v_cvt_pk_f32_{}_e32 v[4:5], v6.{}", type.name, "lh"[half]), type, widen_pair);
    add(scripts, fmt::format("v_cvt_pk_f32_{}_e64 v[4:5], v6.{} op_sel:[{},0]", type.name, "lh"[half], half),
        type, widen_pair);
  }
}

// The table in section 7.6.2, for a million and for minus infinity.
Script overflow(const std::string& type, u32 mode, u32 result) {
  return {"v_cvt_pk_" + type + "_f32 v4.l, 0x49742400, s4",
          [=](State& x) { x.mode |= mode, x.s[4] = 0xff800000; },
          [=](State& x) {
            for (u32& word : x.v[4]) insert(word, 0, 16, result);
          },
          kRdna4};
}

std::vector<Script> conversions() {
  std::vector<Script> scripts{overflow("fp8", 0, 0xff7f), overflow("fp8", mode::kF16Overflow, 0xfe7e),
                              overflow("bf8", 0, 0xfc7c), overflow("bf8", mode::kF16Overflow, 0xfb7b)};
  for (const char* type : {"fp8", "bf8"}) {
    for (const bool has_dpp : {false, true}) add_conversions(scripts, {type}, has_dpp);
  }
  return scripts;
}

const TestedCode kTested = tested_by(conversions);

TEST(NarrowConversion, PicksItsBytesOnRdna4) { expect_scripts(conversions(), platforms_where(kRdna4)); }

}  // namespace
}  // namespace lanediff::oracle
