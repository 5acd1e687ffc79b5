#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "emulator/instruction_tests/register_trials.h"
#include "emulator/instruction_tests/tested_opcodes.h"

namespace lanediff {
namespace {

using oracle::TestedOpcodes;
using testing::HasSubstr;

constexpr unsigned kA = 64, kB = 72, kIndices = 80, kScaleA = 81, kScaleB = 82, kSums = 96;

using Names = std::vector<std::string>;

Names joined(Names names, const std::string& stem, const Names& shapes, const Names& types) {
  for (const std::string& shape : shapes) {
    for (const std::string& type : types) names.push_back(fmt::format("v_{}_{}{}", stem, shape, type));
  }
  return names;
}

// The opcode tables of the four manuals.
Names mnemonics_of(const std::string& target) {
  const Names four_each{"32x32x4", "16x16x4", "4x4x4", "32x32x8", "16x16x16"};
  if (target == "gfx908" || target == "gfx90a") {
    Names names = joined({}, "mfma_f32", {"32x32x1", "16x16x1", "4x4x1", "32x32x2", "16x16x4"}, {"f32"});
    names = joined(names, "mfma_f32", four_each, {"f16"});
    names = joined(names, "mfma_i32", four_each, {"i8"});
    names = joined(names, "mfma_f32", {"32x32x2", "16x16x2", "4x4x2", "32x32x4", "16x16x8"}, {"bf16"});
    if (target == "gfx908") return names;
    names = joined(names, "mfma_f32", four_each, {"bf16_1k"});
    return joined(names, "mfma_f64", {"16x16x4", "4x4x4"}, {"f64"});
  }
  const Names halves{"_f16", "_bf16"};
  const Names bytes{"_fp8_fp8", "_fp8_bf8", "_bf8_fp8", "_bf8_bf8"};
  Names names =
      joined({}, "mfma_f32", {"32x32x1_2b", "16x16x1_4b", "4x4x1_16b", "32x32x2", "16x16x4"}, {"_f32"});
  names = joined(names, "mfma_f32", {"32x32x4_2b", "16x16x4_4b", "4x4x4_16b", "32x32x8", "16x16x16"}, halves);
  names =
      joined(names, "mfma_i32", {"32x32x4_2b", "16x16x4_4b", "4x4x4_16b", "32x32x16", "16x16x32"}, {"_i8"});
  names = joined(names, "mfma_f64", {"16x16x4", "4x4x4_4b"}, {"_f64"});
  names = joined(names, "mfma_f32", {"32x32x16", "16x16x32"}, bytes);
  names = joined(names, "smfmac_f32", {"32x32x16", "16x16x32"}, halves);
  names = joined(names, "smfmac_f32", {"32x32x32", "16x16x64"}, bytes);
  names = joined(names, "smfmac_i32", {"32x32x32", "16x16x64"}, {"_i8"});
  if (target == "gfx942") return joined(names, "mfma_f32", {"32x32x4", "16x16x8"}, {"_xf32"});
  names = joined(names, "mfma_f32", {"32x32x16", "16x16x32"}, halves);
  names = joined(names, "mfma_i32", {"32x32x32", "16x16x64"}, {"_i8"});
  names = joined(names, "smfmac_f32", {"32x32x32", "16x16x64"}, halves);
  names = joined(names, "smfmac_f32", {"32x32x64", "16x16x128"}, bytes);
  names = joined(names, "smfmac_i32", {"32x32x64", "16x16x128"}, {"_i8"});
  names = joined(names, "mfma_f32", {"32x32x64", "16x16x128"}, {"_f8f6f4"});
  return joined(names, "mfma_scale_f32", {"32x32x64", "16x16x128"}, {"_f8f6f4"});
}

const std::array kTested{TestedOpcodes(mnemonics_of("gfx90a")), TestedOpcodes(mnemonics_of("gfx942")),
                         TestedOpcodes(mnemonics_of("gfx950"))};

struct Controls {
  unsigned cbsz = 0;
  unsigned abid = 0;
  unsigned blgp = 0;
};

// Multiplies random matrices, whose sums are exact in any order, and lays them out by the formulas of CDNA4,
// section 7.1.4.
class Product {
 public:
  Product(const std::string& target, const std::string& name, Controls controls)
      : target_(target), name_(name), controls_(controls), random_(name.size()) {
    static const std::regex pattern(R"(v_\w+?_([fi]\d\d)_(\d+)x\d+x(\d+)_?(?:(\d+)b_)?([a-z0-9]+)_?(\w*))");
    std::smatch parts;
    EXPECT_TRUE(std::regex_match(name, parts, pattern)) << name;
    const Names formats{"fp8", "bf8", "fp6", "bf6", "fp4"};
    types_ = {parts[5], parts[6] == "" || parts[6] == "1k" ? parts[5] : parts[6], parts[1]};
    if (has("f8f6f4")) types_ = {formats[controls.cbsz], formats[controls.blgp], "f32"};
    size_ = std::stoi(parts[2]);
    depth_ = std::stoi(parts[3]);
    blocks_ = parts[4] == "" ? 1 : std::stoi(parts[4]);
    if (target == "gfx908" || target == "gfx90a") {
      const unsigned items = width(0) >= 32 ? 1 : name.ends_with("bf16") ? 2 : 4;
      blocks_ = 64 * items / (size_ * depth_);
    }
  }

  RegisterTrial trial() {
    RegisterTrial trial{code()};
    for (u32& word : trial.before.words) word = random_();
    const std::vector<double> a = has("smfmac") ? sparse_factor(trial.before) : factor(0, trial.before);
    const std::vector<double> b = factor(1, trial.before);
    trial.after = trial.before;
    const bool is_f64 = width(2) == 64;
    const auto sign = [&](unsigned source) { return is_f64 && bit(controls_.blgp, source) ? -1 : 1; };
    for (unsigned row = 0; row < blocks_ * size_; ++row) {
      for (unsigned j = 0; j < size_; ++j) {
        const double c = static_cast<double>(random_() % 64) + 0.25 * (types_[2] != "i32") + 1;
        double d = sign(2) * c;
        const double* a_row = &a[row * depth_];
        const double* b_column = &b[(row / size_ * size_ + j) * depth_];
        for (unsigned k = 0; k < depth_; ++k) d += sign(0) * sign(1) * a_row[k] * b_column[k];
        const auto [item, lane] = output_place(row / size_, row % size_, j);
        trial.before.set(kSums, lane, item, width(2), code_of(2, c));
        trial.after.set(kSums, lane, item, width(2), code_of(2, d));
      }
    }
    return trial;
  }

 private:
  bool has(const char* part) const { return name_.find(part) != std::string::npos; }
  unsigned width(unsigned source) const {
    return types_[source] == "i8" ? 8 : width_of(semantics_of(types_[source]));
  }
  u64 code_of(unsigned source, double x) const {
    return types_[source][0] == 'i' ? static_cast<i64>(x) : encoded(x, semantics_of(types_[source], target_));
  }
  unsigned dwords(unsigned source) const {
    const unsigned columns = source == 2 ? size_ : source == 0 && has("smfmac") ? depth_ / 2 : depth_;
    return blocks_ * size_ * columns * width(source) / (64 * 32);
  }
  double any_value(unsigned source) {
    if (types_[source] == "i8") return static_cast<i8>(random_());
    return std::array{0.0, 0.5, -1.0, 1.5, -2.0, 3.0, -4.0, 6.0}[random_() % 8];
  }

  std::string code() const {
    // gfx908 sums only in AGPRs. Elsewhere, controls are the cue to use them.
    const bool uses_agprs = target_ == "gfx908" || controls_.blgp + controls_.abid != 0;
    const char file = uses_agprs ? 'a' : 'v';
    const std::string sums = vgprs(kSums, dwords(2), file);
    std::string text = fmt::format("{} {}, {}, {}, {}", name_, sums, vgprs(kA, dwords(0)),
                                   vgprs(kB, dwords(1), file), has("smfmac") ? vgprs(kIndices, 1) : sums);
    if (has("scale")) text += fmt::format(", v{}, v{} op_sel:[1,0,0] op_sel_hi:[0,1,0]", kScaleA, kScaleB);
    if (controls_.cbsz != 0) text += fmt::format(" cbsz:{}", controls_.cbsz);
    if (controls_.abid != 0) text += fmt::format(" abid:{}", controls_.abid);
    if (const unsigned blgp = controls_.blgp; blgp != 0) {
      text += width(2) == 64 ? fmt::format(" neg:[{},{},{}]", blgp & 1, blgp >> 1 & 1, blgp >> 2)
                             : fmt::format(" blgp:{}", blgp);
    }
    // EXEC does not matter.
    text = fmt::format("s_mov_b64 exec, 1\n{}\ns_mov_b64 exec, -1\n", text);
    for (unsigned reg = kB; uses_agprs && reg < kSums + dwords(2); ++reg) {
      if (reg >= kIndices && reg < kSums) continue;
      text.insert(0, fmt::format("v_accvgpr_write_b32 a{0}, v{0}\nv_mov_b32 v{0}, 0\n", reg));
      text += fmt::format("v_accvgpr_read_b32 v{0}, a{0}\n", reg);
    }
    return text;
  }

  struct Place {
    unsigned item;
    unsigned lane;
  };

  Place input_place(unsigned source, unsigned block, unsigned i, unsigned k) const {
    const unsigned depth = dwords(source) == 8 ? depth_ / 2 : depth_;
    const unsigned per_lane = depth / (64 / (size_ * blocks_));
    return {k % per_lane + k / depth * per_lane, i + size_ * (block + blocks_ * (k % depth / per_lane))};
  }

  Place output_place(unsigned block, unsigned i, unsigned j) const {
    if (width(2) == 64 && size_ == 4) return {0, 16 * i + 4 * block + j};
    const unsigned height = width(2) == 64 ? 1 : 4;
    const unsigned blocks_per_item = (64 * height + size_ * size_ - 1) / (size_ * size_);
    const unsigned rows = 64 / blocks_per_item / size_;
    const unsigned groups = size_ / (height * rows);
    return {i % height + height * (i / (height * rows) + groups * (block / blocks_per_item)),
            j + size_ * (i / height % rows + rows * (block % blocks_per_item))};
  }

  // By block, then by row of A or column of B, then by k.
  std::vector<double> factor(unsigned source, RegisterImage& image) {
    const unsigned items = dwords(source) * 32 / width(source);
    std::vector<double> held(64 * items);
    for (unsigned i = 0; i < held.size(); ++i) {
      held[i] = any_value(source);
      image.set(source == 0 ? kA : kB, i / items, i % items, width(source), code_of(source, held[i]));
    }
    std::array<int, 64> exponents{};
    for (unsigned lane = 0; has("scale") && lane < 64; ++lane) {
      exponents[lane] = static_cast<int>(random_() % 3) - 1;
      image.set(kScaleA + source, lane, 1 + source, 8, 127 + exponents[lane]);
    }
    const Controls moves = has("f8f6f4") || has("smfmac") || has("f64") ? Controls{} : controls_;
    std::vector<double> values;
    for (unsigned row = 0; row < blocks_ * size_; ++row) {
      const unsigned block =
          source == 1 ? row / size_ : (row / size_ >> moves.cbsz << moves.cbsz) + moves.abid;
      for (unsigned k = 0; k < depth_; ++k) {
        const auto [item, l] = input_place(source, block, row % size_, k);
        const unsigned lane = std::array{l,      l % 32,      l % 32 + 32, (l + 16) % 64,
                                         l % 16, l % 16 + 16, l % 16 + 32, l % 16 + 48}[source * moves.blgp];
        values.push_back(std::ldexp(held[lane * items + item], exponents[(row + size_ * (k / 32)) % 64]));
      }
    }
    return values;
  }

  std::vector<double> sparse_factor(RegisterImage& image) {
    const unsigned items = dwords(0) * 32 / width(0);
    const unsigned set = controls_.cbsz != 0 || items == 16 ? 0 : controls_.abid & (items == 4 ? 3 : 1);
    std::vector<double> values(size_ * depth_);
    for (unsigned at = 0; at < values.size(); at += 4) {
      const unsigned first = random_() % 3;
      const std::array<unsigned, 2> places{first, first + 1 + static_cast<unsigned>(random_() % (3 - first))};
      for (unsigned i = 0; i < 2; ++i) {
        const unsigned kept = at % depth_ / 2 + i;
        const unsigned lane = at / depth_ + size_ * (kept / items);
        values[at + places[i]] = any_value(0);
        image.set(kA, lane, kept % items, width(0), code_of(0, values[at + places[i]]));
        image.set(kIndices, lane, set * items + kept % items, 2, places[i]);
      }
    }
    return values;
  }

  std::string target_;
  std::string name_;
  Controls controls_;
  // Of A, B, and C and D.
  Names types_;
  unsigned size_;
  unsigned depth_;
  unsigned blocks_;
  std::mt19937 random_;
};

TEST(Matrix, EveryOpcodeMultiplies) {
  for (const std::string target : {"gfx908", "gfx90a", "gfx942", "gfx950"}) {
    std::vector<RegisterTrial> trials;
    for (const std::string& name : mnemonics_of(target)) trials.push_back(Product(target, name, {}).trial());
    expect_trials(target, trials);
  }
}

TEST(Matrix, ControlsBroadcastNegateAndPick) {
  std::vector<RegisterTrial> trials;
  const auto add = [&](const char* name, Controls controls) {
    trials.push_back(Product("gfx950", name, controls).trial());
  };
  for (unsigned i = 1; i < 8; ++i) {
    add("v_mfma_f32_16x16x16_f16", {.blgp = i});
    add("v_mfma_f64_16x16x4_f64", {.blgp = i});
    add("v_mfma_i32_4x4x4_16b_i8", {.cbsz = i % 4 + 1, .abid = i % (2U << i % 4), .blgp = i});
  }
  add("v_mfma_f32_32x32x1_2b_f32", {.cbsz = 1, .abid = 1});
  for (unsigned i = 0; i < 5; ++i) {
    add("v_mfma_f32_32x32x64_f8f6f4", {.cbsz = i, .blgp = (i + 1) % 5});
    add("v_mfma_scale_f32_16x16x128_f8f6f4", {.cbsz = i, .blgp = (i + 2) % 5});
  }
  for (const char* name : {"v_smfmac_f32_16x16x32_f16", "v_smfmac_i32_16x16x64_i8",
                           "v_smfmac_f32_16x16x64_bf16", "v_smfmac_i32_16x16x128_i8"}) {
    add(name, {.abid = 3});
    add(name, {.cbsz = 1, .abid = 1});
  }
  expect_trials("gfx950", trials);
}

// Every element of A, of B and of C is the same, and so is every element of D.
RegisterTrial uniform(const std::string& code, u32 a, u32 b, u32 c, u32 d) {
  RegisterTrial trial{code};
  for (unsigned i = 0; i < 4; ++i) {
    trial.before.fill(kA + i, a);
    trial.before.fill(kB + i, b);
    trial.before.fill(kSums + i, c);
  }
  trial.after = trial.before;
  for (unsigned i = 0; i < 4; ++i) trial.after.fill(kSums + i, d);
  return trial;
}

TEST(Matrix, FollowsItsGenerationsRulesAtTheEdges) {
  const std::string f32 = "v_mfma_f32_4x4x1f32 v[96:99], v64, v72, v[96:99]";
  const std::string f16 = "v_mfma_f32_4x4x4f16 v[96:99], v[64:65], v[72:73], 0";
  const std::string i8 = "v_mfma_i32_4x4x4i8 v[96:99], v64, v72, v[96:99]";
  const std::string flush = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\n";
  constexpr u32 kOne = 0x3f800000, kTwo = 0x40000000, kLargest = 0x7f7fffff, kInfinity = 0x7f800000;
  expect_trials("gfx90a", {uniform(f16, 1, 0x3c00, 0, 0), uniform(f32, 1, kOne, 2, 3),
                           uniform(flush + f32, 1, kOne, 2, 0)});
  expect_trials("gfx942", {uniform(f16, 1, 0x3c00, 0, 0x34000000), uniform(flush + f32, 1, kOne, 2, 2),
                           // (1 + 2^-23)^2 - (1 + 2^-22) is 2^-46 only when fused.
                           uniform(f32, kOne + 1, kOne + 1, 0xbf800002, 0x28800000),
                           uniform("v_mfma_f32_4x4x1f32 v[96:99], v64, v72, 1.0", kOne, kOne, 0, kTwo),
                           uniform("v_mfma_f32_16x16x8_xf32 v[96:99], v[64:65], v[72:73], 0", kOne + 0xfff,
                                   kOne, 0, 0x41000000),
                           uniform(f32, kLargest, kTwo, 0, kInfinity),
                           uniform(kSetF16Overflow + f32, kLargest, kTwo, 0, kLargest),
                           uniform(kSetF16Overflow + f32, kInfinity, kTwo, 0, kInfinity),
                           uniform(i8, 1, 1, 0x7fffffff, 0x80000000),
                           uniform(kSetF16Overflow + i8, 1, 1, 0x7fffffff, 0x7fffffff)});
}

TEST(Matrix, RefusesWhatTheManualsLeaveUndefined) {
  EXPECT_THAT(refusal_of("gfx942", "v_mfma_f32_16x16x4_f32 v[96:99], v64, v72, 0 cbsz:1"),
              HasSubstr("blocks"));
  EXPECT_THAT(refusal_of("gfx942", "v_smfmac_f32_16x16x32_f16 v[96:99], v[64:65], v[72:75], v80"),
              HasSubstr("does not rise"));
}

}  // namespace
}  // namespace lanediff
