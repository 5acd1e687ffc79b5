// Results that others recorded on GPUs. Each file in recorded/ names its sources. A line that starts with @
// gives a target and the code for the records below it, and all numbers are hexadecimal.

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "emulator/instruction_tests/float_format.h"
#include "emulator/instruction_tests/register_trials.h"

namespace lanediff::oracle {
namespace {

using Words = std::vector<std::string>;

struct Record {
  std::string text;
  std::string target;
  std::string code;
  Words inputs;
  Words results;
  // After a ~: by how many last places the emulator is known to miss it.
  u32 miss = 0;
};

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

u32 number(const std::string& word) { return std::stoul(word, nullptr, 16); }

std::vector<Record> records_in(const std::string& name) {
  std::ifstream file(LANEDIFF_SOURCE_DIR "/harness/amdgpu/emulator/instruction_tests/recorded/" + name);
  std::vector<Record> records;
  Record record;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '@') {
      record.target = words_of(line)[1];
      record.code = line.substr(record.target.size() + 3);
      std::ranges::replace(record.code, ';', '\n');
      continue;
    }
    const size_t equals = line.find('=');
    const size_t tilde = std::min(line.find('~'), line.size());
    record.text = record.code + ": " + line;
    record.inputs = words_of(line.substr(0, equals));
    record.results = words_of(line.substr(equals + 1, tilde - equals - 1));
    record.miss = tilde == line.size() ? 0 : number(line.substr(tilde + 1));
    records.push_back(record);
  }
  EXPECT_FALSE(records.empty()) << name;
  return records;
}

// A record has MODE and then v0, v1 and so on, and gives v6, v7 and so on.
void expect_lane_records(const std::string& name) {
  std::map<std::string, std::vector<Record>> by_target;
  for (const Record& record : records_in(name)) by_target[record.target].push_back(record);
  for (const auto& [target, records] : by_target) {
    const Platform platform(target.c_str(), 32);
    Words snippets;
    for (const Record& record : records) snippets.push_back(record.code);
    Bench bench(platform, snippets);
    for (const Record& record : records) {
      ASSERT_TRUE(bench.has(record.code)) << record.text;
      State state = State::junk(platform);
      state.mode = number(record.inputs[0]);
      std::ranges::fill(state.v[6], 0);
      for (size_t i = 1; i < record.inputs.size(); ++i)
        std::ranges::fill(state.v[i - 1], number(record.inputs[i]));
      state = bench.run(record.code, state);
      for (size_t i = 0; i < record.results.size(); ++i) {
        EXPECT_EQ(std::abs(i64{state.v[6 + i][1]} - number(record.results[i])), record.miss)
            << record.text << " gives " << std::hex << state.v[6 + i][1];
      }
    }
  }
}

TEST(RecordedResults, Arithmetic) { expect_lane_records("arithmetic.txt"); }
TEST(RecordedResults, Rdna4Arithmetic) { expect_lane_records("rdna4-arithmetic.txt"); }
TEST(RecordedResults, Division) { expect_lane_records("division.txt"); }
TEST(RecordedResults, DotProducts) { expect_lane_records("dot-products.txt"); }
TEST(RecordedResults, Rdna4DotProducts) { expect_lane_records("rdna4-dot-products.txt"); }
TEST(RecordedResults, Transcendentals) { expect_lane_records("transcendentals.txt"); }

// Every row of A is the record's first numbers, every column of B its next, and all of C its last. They are
// f32 without their trailing zeros. The code is a mnemonic, the types of A and B, the size and the blocks.
RegisterTrial trial_of(const Record& record) {
  constexpr std::array kFactors{64U, 72U};
  constexpr unsigned kSums = 96;
  const auto single = [](const std::string& word) { return number(word) << 4 * (8 - word.size()); };
  const Words parts = words_of(record.code);
  const unsigned size = std::stoul(parts[3]);
  const unsigned width = size * std::stoul(parts[4]);
  const unsigned depth = record.inputs.size() / 2;
  const unsigned items = depth * width / kMaxLanes;
  const std::string sums = vgprs(kSums, size * width / kMaxLanes);
  RegisterTrial trial{parts[0] + " " + sums};
  for (unsigned factor = 0; factor < 2; ++factor) {
    const llvm::fltSemantics& format = semantics_of(parts[1 + factor], record.target);
    trial.code += ", " + vgprs(kFactors[factor], items * width_of(format) / 32);
    for (unsigned at = 0; at < items * kMaxLanes; ++at) {
      const u32 value = single(record.inputs[factor * depth + at / items / width * items + at % items]);
      trial.before.set(kFactors[factor], at / items, at % items, width_of(format),
                       encoded(kSingle.value(value), format));
    }
  }
  trial.code += ", " + sums;
  trial.after = trial.before;
  for (unsigned i = 0; i < size * width / kMaxLanes; ++i) {
    trial.before.fill(kSums + i, single(record.inputs.back()));
    trial.after.fill(kSums + i, single(record.results[0]));
  }
  return trial;
}

TEST(RecordedResults, Mfma) {
  std::map<std::string, std::vector<RegisterTrial>> by_target;
  for (const Record& record : records_in("mfma.txt")) by_target[record.target].push_back(trial_of(record));
  for (const auto& [target, trials] : by_target) expect_trials(target, trials);
}

// Element n of each matrix, row by row, is a multiple of n with a remainder taken. The records are D's rows.
TEST(RecordedResults, WmmaOfWholeNumbers) {
  const std::vector<Record> rows = records_in("wmma.txt");
  ASSERT_EQ(rows.size(), 16);
  const Platform platform("gfx1100", 32);
  for (const auto& [type, f] : {std::pair{"f16", kHalf}, {"bf16", kBrain}}) {
    const auto pair = [&f = f](int factor, int first, int second) {
      return f.from(first * factor % 17 - 8) | f.from(second * factor % 17 - 8) << 16;
    };
    State before = State::junk(platform);
    for (int n = 0; n < 256; ++n) {
      const int reg = n / 32, lane = n % 32, line = n % 16;
      before.v[reg][lane] = pair(7, 16 * line + 2 * reg, 16 * line + 2 * reg + 1);
      before.v[8 + reg][lane] = pair(11, 32 * reg + line, 32 * reg + 16 + line);
      before.v[16 + reg][lane] = kSingle.from(n * 13 % 129 - 64);
    }
    State expected = before;
    for (int n = 0; n < 256; ++n) expected.v[16 + n / 32][n % 32] = number(rows[n / 16].results.at(n % 16));
    const std::string code = fmt::format("v_wmma_f32_16x16x16_{} v[16:23], v[0:7], v[8:15], v[16:23]", type);
    Bench(platform, {code}).expect(code, before, expected);
  }
}

// The recorders drew a number of xorshift32 for each lane of 33 registers: eight each of A, B, C and D, and
// one of indices. Floats have a width and the least magnitude that they avoid.
void draw_matrices(State& x, const Words& inputs, bool is_sparse) {
  constexpr std::array<u32, 8> kIntegerSums{0,          1,          ~0U,        0x7fffffff,
                                            0x80000000, 0x7ffff000, 0x80001000, 0x12345678};
  constexpr std::array<u32, 8> kFloatSums{0,          1,          0x80000000, 0x3f800001,
                                          0xbf800001, 0x43800001, 0xc3800001, 0x80000001};
  const bool is_float = inputs[1] == "floats";
  const auto by_fields = [](u32 word, unsigned width, auto change) {
    u32 changed = 0;
    for (unsigned low = 0; low < 32; low += width) changed |= change(bits(word, low + width - 1, low)) << low;
    return changed;
  };
  const auto finite = [&](u32 code) {
    const u32 magnitude = code & low_bits(number(inputs[2]) - 1);
    return code - magnitude + magnitude % number(inputs[3]);
  };
  const auto rising = [](u32 code) { return std::array{4U, 8U, 12U, 9U, 13U, 14U}[code % 6]; };
  const unsigned lanes = x.platform.lanes;
  u32 drawn = is_float ? 0x12056f10 : 0x12056101;
  for (unsigned n = 0; n < (is_sparse ? 33 : 32) * lanes; ++n) {
    drawn ^= drawn << 13, drawn ^= drawn >> 17, drawn ^= drawn << 5;
    const unsigned reg = n / lanes, lane = n % lanes;
    // A sparse product has no C, so here the later registers move down.
    u32& word = x.v[is_sparse && reg >= 24 ? reg - 8 : reg][lane];
    if (reg >= 16) {
      word =
          reg == 32 ? by_fields(drawn, 4, rising) : (is_float ? kFloatSums : kIntegerSums)[drawn >> 24 & 7];
    } else if (lane >= 16 && !x.platform.has(Feature::GFX12Insts)) {
      word = x.v[reg][lane % 16];
    } else {
      word = is_float ? by_fields(drawn, number(inputs[2]), finite) : drawn;
    }
  }
}

// The dwords of every row of A and of every column of B, and then C's. On RDNA 4 each 16 lanes take a share.
void spread_lines(State& x, const Words& inputs) {
  const unsigned length = (inputs.size() - 3) / 2;
  const unsigned share = x.platform.has(Feature::GFX12Insts) ? length * 16 / x.platform.lanes : length;
  for (unsigned n = 0; n < 2 * share * x.platform.lanes; ++n) {
    const unsigned matrix = n % 2, reg = n / 2 % share, lane = n / 2 / share;
    x.v[8 * matrix + reg][lane] = number(inputs[2 + matrix * length + (lane / 16 * share + reg) % length]);
  }
  for (unsigned reg = 16; reg < 24; ++reg) std::ranges::fill(x.v[reg], number(inputs.back()));
}

// A record has the wave size and the kind of its inputs. With `alike`, each word fills eight registers. It
// gives some dwords of D, each after its place.
TEST(RecordedResults, WmmaSamples) {
  for (const Record& record : records_in("wmma-samples.txt")) {
    const Platform platform(record.target.c_str(), number(record.inputs[0]));
    State state = State::junk(platform);
    if (record.inputs[1] == "lines") {
      spread_lines(state, record.inputs);
    } else if (record.inputs[1] == "alike") {
      for (size_t reg = 0; reg / 8 + 2 < record.inputs.size(); ++reg)
        std::ranges::fill(state.v[reg], number(record.inputs[2 + reg / 8]));
    } else {
      draw_matrices(state, record.inputs, record.code.starts_with("v_swmmac"));
    }
    state = Bench(platform, {record.code}).run(record.code, state);
    const unsigned first = std::stoul(record.code.substr(record.code.find('[') + 1));
    for (const std::string& sample : record.results) {
      const u32 place = number(sample);
      EXPECT_EQ(state.v[first + place / platform.lanes][place % platform.lanes],
                number(sample.substr(sample.find(':') + 1)))
          << record.code << ' ' << record.inputs[1] << ' ' << sample;
    }
  }
}

}  // namespace
}  // namespace lanediff::oracle
