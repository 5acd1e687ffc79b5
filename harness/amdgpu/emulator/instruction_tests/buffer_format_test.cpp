// Vega 7nm, section 8.1.4; RDNA3, section 9.3.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "emulator/instruction_tests/float_format.h"
#include "emulator/instruction_tests/memory_routes.h"

namespace lanediff::oracle {
namespace {

using testing::HasSubstr;
using Words = std::vector<u32>;

enum Number : u8 { kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kFloat = 7 };

struct Format {
  u32 data;
  Number number;
  // RDNA2, section 8.2.8; RDNA3, section 10.7.
  u32 in_rdna2;
  u32 in_rdna3;

  // The assembler works out each family's code from these names.
  std::string text() const {
    constexpr std::array kData{"INVALID", "8",        "16",          "8_8",        "32",
                               "16_16",   "10_11_11", "11_11_10",    "10_10_10_2", "2_10_10_10",
                               "8_8_8_8", "32_32",    "16_16_16_16", "32_32_32",   "32_32_32_32"};
    constexpr std::array kNumber{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "", "FLOAT"};
    return fmt::format(" format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}]", kData[data], kNumber[number]);
  }
};

constexpr Format kUnormByte{1, kUnorm, 1, 1};
constexpr Format kUintByte{1, kUint, 5, 5};
constexpr Format kSintByte{1, kSint, 6, 6};
constexpr Format kFloat32{4, kFloat, 22, 22};
constexpr Format kUintBytes{10, kUint, 60, 46};

// An element in memory, and the numbers in it.
struct Example {
  Format format;
  Words memory;
  std::vector<double> values;
};

const std::vector<Example> kExamples{
    {kUnormByte, {0x33}, {0.2}},
    {kSintByte, {0xfe}, {-2}},
    {{2, kFloat, 13, 13}, {0xc100}, {-2.5}},
    {{2, kUscaled, 9, 9}, {1000}, {1000}},
    {{3, kSnorm, 15, 15}, {0x817f}, {1, -1}},
    {kFloat32, {0x3fc00000}, {1.5}},
    {{4, kUint, 20, 20}, {0xfedc}, {0xfedc}},
    {{5, kSscaled, 26, 26}, {0x0007fff0}, {-16, 7}},
    {{6, kFloat, 36, 30}, {0x3c0 | 0x420 << 11 | 0x1c0 << 22}, {1, 3, 0.5}},
    {{7, kFloat, 43, 31}, {0x1e0 | 0x420 << 10 | 0x380 << 21}, {1, 3, 0.5}},
    {{8, kUint, 48, 34}, {2 | 5 << 2 | 1000 << 12 | 7 << 22}, {2, 5, 1000, 7}},
    {{9, kSint, 55, 41}, {5 | 0x3ff << 10 | 7 << 20 | 2U << 30}, {5, -1, 7, -2}},
    {{10, kUnorm, 56, 42}, {0xff663300}, {0, 0.2, 0.4, 1}},
    {{11, kSint, 63, 49}, {0xfffffffd, 9}, {-3, 9}},
    {{12, kUint, 69, 55}, {0x00020001, 0xffff0003}, {1, 2, 3, 0xffff}},
    {{13, kFloat, 74, 60}, {0x3f800000, 0x40000000, 0xc0400000}, {1, 2, -3}},
    {{14, kUint, 75, 61}, {4, 3, 2, 1}, {4, 3, 2, 1}},
};

void fill_elements(State& x, const Words& memory) {
  for (unsigned at = 0; at < 4 * x.platform.lanes; ++at)
    store<u32>(&x.global[4 * at], at % 4 < memory.size() ? memory[at % 4] : 0);
}

// Each lane has an element of its own, whose index is in v2.
Script::Change elements(const Format& format, u32 selects, const Words& memory, u32 records = 64) {
  return [=](State& x) {
    BufferResource{.stride = 16,
                   // GCN 3 counts bytes.
                   .records = x.platform.family() == Family::Gfx8 ? 16 * records : records,
                   .range_check = 1,
                   .selects = selects,
                   .format = {format.data << 3 | format.number, format.in_rdna2, format.in_rdna3}}
        .store_in(x);
    x.s[12] = 0;
    for (const unsigned lane : LanesOf(x.exec())) x.v[2][lane] = lane;
    fill_elements(x, memory);
  };
}

// The data is in v4 and up.
struct Form {
  bool is_typed;
  unsigned width;
  unsigned channels;
  bool is_high = false;
  // GCN 3 gives each 16-bit channel a register.
  bool is_unpacked = false;

  unsigned spacing() const { return is_unpacked ? 32 : width; }
  unsigned last_register() const { return 3 + (channels * spacing() + 31) / 32; }
  SubtargetPredicate platforms() const {
    constexpr Features kUnpacked{Feature::UnpackedD16VMem};
    return width == 32   ? SubtargetPredicate{}
           : is_unpacked ? SubtargetPredicate{.with = kUnpacked}
                         : SubtargetPredicate{.without = kUnpacked};
  }

  std::string code(const char* verb, const Example& example) const {
    return fmt::format("{}buffer_{}_format_{}{}{:.{}} v[4:{}], v2, s[8:11], s12{} idxen", is_typed ? "t" : "",
                       verb, width == 16 ? "d16_" : "", is_high ? "hi_" : "", "xyzw", channels,
                       last_register(), is_typed ? example.format.text() : "");
  }

  Script::Change resource(const Example& example, const Words& memory) const {
    return is_typed ? elements(kUintByte, 0, memory)
                    : elements(example.format, 07654 & low_bits(3 * example.values.size()), memory);
  }

  void place(State& x, const Example& example) const {
    if (x.has_ecc()) std::ranges::fill(x.v[last_register()], 0);
    for (unsigned i = 0; is_unpacked && i < channels; ++i) std::ranges::fill(x.v[4 + i], 0);
    for (unsigned i = 0; i < channels; ++i) {
      const double value = i < example.values.size() ? example.values[i] : 0;
      const bool is_integer = example.format.number == kUint || example.format.number == kSint;
      const u64 code = is_integer ? static_cast<i64>(value) : (width == 16 ? kHalf : kSingle).from(value);
      const unsigned at = (i + is_high) * spacing();
      for (u32& word : x.v[4 + at / 32])
        std::memcpy(reinterpret_cast<u8*>(&word) + at % 32 / 8, &code, width / 8);
    }
  }
};

std::vector<Script> formatted_transfers() {
  std::vector<Form> forms{{false, 16, 1, true}};
  for (unsigned i = 0; i < 16; ++i) forms.push_back({bit(i, 3), bit(i, 2) ? 16U : 32U, i % 4 + 1});
  for (unsigned i = 0; i < 8; ++i) forms.push_back({bit(i, 2), 16, i % 4 + 1, false, true});
  std::vector<Script> scripts;
  for (const Example& example : kExamples) {
    for (const Form& form : forms) {
      const auto place = [=](State& x) { form.place(x, example); };
      scripts.push_back(
          {form.code("load", example), form.resource(example, example.memory), place, form.platforms()});
      if (form.channels < example.values.size()) continue;
      scripts.push_back({form.code("store", example),
                         [=](State& x) { form.resource(example, {})(x), place(x); },
                         [=](State& x) { fill_elements(x, example.memory); }, form.platforms()});
    }
  }
  return scripts;
}

const TestedCode kTested = tested_by(formatted_transfers);

TEST(BufferFormat, EveryOpcodeLoadsAndStoresEveryFormat) { expect_scripts(formatted_transfers()); }

Script::Change holds(const Words& registers) {
  return [=](State& x) {
    for (unsigned i = 0; i < registers.size(); ++i) std::ranges::fill(x.v[4 + i], registers[i]);
  };
}

Script::Change storing(u32 data, const Script::Change& resource) {
  return [=](State& x) { resource(x), holds({data})(x); };
}

constexpr const char* kLoad = "buffer_load_format_xyzw v[4:7], v2, s[8:11], s12 idxen";
constexpr const char* kStore = "buffer_store_format_x v4, v2, s[8:11], s12 idxen";

TEST(BufferFormat, SelectsChannelsAndChecksTheRange) {
  constexpr u32 kTwo = 0x40000000;
  expect_scripts({
      {kLoad, elements(kUintBytes, 04107, {0x04030209}), holds({4, 0, 1, 9})},
      {kLoad, elements({10, kSnorm, 57, 43}, 01654, {0x80}), holds({0xbf800000, 0, 0, 0x3f800000})},
      {kLoad, elements(kUintBytes, 01654, {0x04030209}, 0), holds({0, 0, 0, 1})},
      {kLoad, elements({}, 0, {0x04030209}), holds({0, 0, 0, 0})},
      {kStore, storing(kTwo, elements(kUnormByte, 4, {0x11223344})),
       [](State& x) { fill_elements(x, {0x112233ff}); }},
      {kStore, storing(kTwo, elements(kUnormByte, 4, {0x11223344}, 0)), nothing},
      // An f32 is truncated.
      {"buffer_load_format_d16_x v4, v2, s[8:11], s12 idxen", storing(0, elements(kFloat32, 4, {0x3f801fff})),
       holds({0x3c00})},
      {"buffer_load_format_x v2, s[8:11], s12 idxen lds",
       [](State& x) { elements(kSintByte, 4, {0xfe})(x), x.s[kM0] = 16; },
       [](State& x) {
         for (const unsigned lane : LanesOf(x.exec())) store<u32>(&x.lds[16 + 4 * lane], 0xfffffffe);
       }},
  });
}

TEST(BufferFormat, RefusesWhatTheManualsLeaveUndefined) {
  for (const Platform& platform : Platforms{"gfx900", {"gfx1030", 32}})
    EXPECT_THAT(refusal_of(platform, kStore, elements({1, kFloat, 78, 0}, 4, {})), HasSubstr("no meaning"));
  EXPECT_THAT(refusal_of("gfx900", kStore, elements({3, kUint}, 054, {})), HasSubstr("channel y"));
  EXPECT_THAT(refusal_of("gfx900", kStore, storing(256, elements(kUintByte, 4, {}))),
              HasSubstr("256 in 8 bits"));
}

}  // namespace
}  // namespace lanediff::oracle
