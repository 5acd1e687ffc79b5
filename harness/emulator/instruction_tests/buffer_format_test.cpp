#include <gmock/gmock.h>

#include "emulator/instruction_tests/register_trials.h"
#include "emulator/instruction_tests/tested_opcodes.h"

namespace lanediff {
namespace {

using testing::HasSubstr;
using Words = std::vector<u32>;

const TestedOpcodes kTested({"*buffer_load_format_*", "*buffer_store_format_*"});

constexpr unsigned kData = 64, kResult = 96;
constexpr u32 kOld = 0xdeadbeef;
enum Number : u8 { kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kFloat = 7 };

// An element in memory, and the numbers in it.
struct Example {
  unsigned data_format;
  Number number;
  Words memory;
  std::vector<double> values;
};

const std::vector<Example> kExamples{
    {1, kUnorm, {0x33}, {0.2}},
    {1, kSint, {0xfe}, {-2}},
    {2, kFloat, {0xc100}, {-2.5}},
    {2, kUscaled, {1000}, {1000}},
    {3, kSnorm, {0x817f}, {1, -1}},
    {4, kFloat, {0x3fc00000}, {1.5}},
    {4, kUint, {0xfedc}, {0xfedc}},
    {5, kSscaled, {0x0007fff0}, {-16, 7}},
    {6, kFloat, {0x3c0 | 0x420 << 11 | 0x1c0 << 22}, {1, 3, 0.5}},
    {7, kFloat, {0x1e0 | 0x420 << 10 | 0x380 << 21}, {1, 3, 0.5}},
    {8, kUint, {2 | 5 << 2 | 1000 << 12 | 7 << 22}, {2, 5, 1000, 7}},
    {9, kSint, {5 | 0x3ff << 10 | 7 << 20 | 2U << 30}, {5, -1, 7, -2}},
    {10, kUnorm, {0xff663300}, {0, 0.2, 0.4, 1}},
    {11, kSint, {0xfffffffd, 9}, {-3, 9}},
    {12, kUint, {0x00020001, 0xffff0003}, {1, 2, 3, 0xffff}},
    {13, kFloat, {0x3f800000, 0x40000000, 0xc0400000}, {1, 2, -3}},
    {14, kUint, {4, 3, 2, 1}, {4, 3, 2, 1}},
};

// Elements are 16 bytes apart, in the second buffer. `selects` has an octal digit for each channel, w first.
std::string resource(unsigned data_format, unsigned number, unsigned selects, unsigned records = 64) {
  return fmt::format(
      "s_mov_b32 s32, s18\ns_or_b32 s33, s19, 16 << 16\ns_mov_b32 s34, {}\ns_mov_b32 s35, {}\n", records,
      data_format << 15 | number << 12 | selects);
}

// Memory starts as v[68:71]. The instruction's data is v64 on, and its result v96 on.
RegisterTrial around(const std::string& code, const Words& memory) {
  RegisterTrial trial{
      fmt::format("v_lshlrev_b32 v8, 4, v0\nglobal_store_dwordx4 v8, v[68:71], s[18:19]\n{}\n"
                  "global_load_dwordx4 v[68:71], v8, s[18:19]",
                  code)};
  for (unsigned i = 0; i < memory.size(); ++i) trial.before.fill(68 + i, memory[i]);
  for (unsigned i = 0; i < 4; ++i) trial.before.fill(kResult + i, kOld);
  trial.after = trial.before;
  return trial;
}

struct Form {
  bool is_typed;
  unsigned width;
  unsigned channels;
  bool is_high = false;

  std::string code(const char* verb, unsigned reg, const Example& example) const {
    const unsigned selects = 07654 & low_bits(3 * example.values.size());
    return (is_typed ? resource(1, kUint, 0) : resource(example.data_format, example.number, selects)) +
           fmt::format("{}buffer_{}_format_{}{}{:.{}} {}, v0, s[32:35], 0 {} idxen", is_typed ? "t" : "",
                       verb, width == 16 ? "d16_" : "", is_high ? "hi_" : "", "xyzw", channels,
                       vgprs(reg, (channels * width + 31) / 32),
                       is_typed ? fmt::format("format:{}", example.data_format | example.number << 4) : "");
  }

  void place(RegisterImage& image, unsigned reg, const Example& example) const {
    for (unsigned i = 0; i < channels; ++i) {
      const double x = i < example.values.size() ? example.values[i] : 0;
      const bool is_integer = example.number == kUint || example.number == kSint;
      const u64 code =
          is_integer ? static_cast<i64>(x) : encoded(x, semantics_of(width == 16 ? "f16" : "f32"));
      for (unsigned lane = 0; lane < kMaxLanes; ++lane) image.set(reg, lane, i + is_high, width, code);
    }
  }
};

TEST(BufferFormat, EveryOpcodeLoadsAndStoresEveryFormat) {
  std::vector<Form> forms{{false, 16, 1, true}};
  for (unsigned i = 0; i < 16; ++i) forms.push_back({bit(i, 3), bit(i, 2) ? 16U : 32U, i % 4 + 1});
  std::vector<RegisterTrial> trials;
  for (const Example& example : kExamples) {
    for (const Form& form : forms) {
      trials.push_back(around(form.code("load", kResult, example), example.memory));
      form.place(trials.back().after, kResult, example);
      if (form.channels < example.values.size()) continue;
      RegisterTrial& store = trials.emplace_back(around(form.code("store", kData, example), {}));
      form.place(store.before, kData, example);
      store.after = store.before;
      for (unsigned i = 0; i < example.memory.size(); ++i) store.after.fill(68 + i, example.memory[i]);
    }
  }
  expect_trials("gfx900", trials);
}

RegisterTrial loading(const std::string& code, const Words& memory, const Words& result) {
  RegisterTrial trial = around(code, memory);
  for (unsigned i = 0; i < result.size(); ++i) trial.after.fill(kResult + i, result[i]);
  return trial;
}

TEST(BufferFormat, SelectsChannelsAndChecksTheRange) {
  const std::string load = "buffer_load_format_xyzw v[96:99], v0, s[32:35], 0 idxen";
  const std::string store =
      "v_mov_b32 v9, 2.0\nbuffer_store_format_x v9, v0, s[32:35], 0 idxen\n"
      "global_load_dword v96, v8, s[18:19]\nglobal_store_dword v8, v68, s[18:19]";
  expect_trials(
      "gfx90a",
      {loading(resource(10, kUint, 04107) + load, {0x04030209}, {4, 0, 1, 9}),
       loading(resource(10, kSnorm, 01654) + load, {0x80}, {0xbf800000, 0, 0, 0x3f800000}),
       loading(resource(10, kUint, 01654, 0) + load, {0x04030209}, {0, 0, 0, 1}),
       loading(resource(0, kUnorm, 0) + load, {0x04030209}, {0, 0, 0, 0}),
       loading(resource(1, kUnorm, 4) + store, {0x11223344}, {0x112233ff}),
       loading(resource(1, kUnorm, 4, 0) + store, {0x11223344}, {0x11223344}),
       // With ECC, the rest of the register is cleared.
       loading(resource(1, kUint, 4) + "buffer_load_format_d16_hi_x v96, v0, s[32:35], 0 idxen", {7},
               {0x70000}),
       loading(resource(1, kSint, 4) + "s_mov_b32 m0, 16\nbuffer_load_format_x v0, s[32:35], 0 idxen lds\n"
                                       "ds_read_b32 v96, v1 offset:16",
               {0xfe}, {0xfffffffe})});
}

TEST(BufferFormat, RefusesWhatTheManualsLeaveUndefined) {
  const std::string store = "buffer_store_format_x v0, v0, s[32:35], 0 idxen";
  EXPECT_THAT(refusal_of("gfx900", resource(1, kFloat, 4) + store), HasSubstr("no meaning"));
  EXPECT_THAT(refusal_of("gfx900", resource(3, kUint, 054) + store), HasSubstr("channel y"));
  EXPECT_THAT(refusal_of("gfx900", resource(1, kUint, 4) +
                                       "v_mov_b32 v9, 256\nbuffer_store_format_x v9, v0, s[32:35], 0 idxen"),
              HasSubstr("256 in 8 bits"));
}

}  // namespace
}  // namespace lanediff
