// The LDS instructions with addresses of their own kind (Vega 7nm, sections 10.3.3 and 12.13).

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "emulator/instruction_tests/operands.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

constexpr u64 kSomeLanes = 0xb6d1'ffff'0f35'c8e3;

struct PairAccess {
  std::string verb;
  unsigned dwords;
  bool strides;
  unsigned offsets[2];

  bool reads() const { return verb != "write"; }
  bool writes() const { return verb != "read"; }

  // The result lands on the address, in v2.
  std::string code() const {
    return fmt::format(
        "ds_{}2{}{}_b{} {}v2{} offset0:{} offset1:{}", verb, strides ? "st64" : "",
        verb == "wrxchg" ? "_rtn" : "", 32 * dwords, reads() ? register_text('v', 2, 2 * dwords) + ", " : "",
        writes() ? ", " + register_text('v', 4, dwords) + ", " + register_text('v', 10, dwords) : "",
        offsets[0], offsets[1]);
  }

  void apply(State& x, unsigned lane) const {
    const unsigned bytes = 4 * dwords;
    const auto memory = [&, base = x.v[2][lane]](unsigned i) {
      return &x.lds[base + offsets[i] * bytes * (strides ? 64 : 1)];
    };
    const u64 old[]{load<u64>(memory(0)), load<u64>(memory(1))};
    // With equal offsets only the first data is written.
    for (const unsigned i : {1, 0}) {
      const Wide data = x.vector(i == 0 ? 4 : 10, lane, dwords);
      if (writes()) std::memcpy(memory(i), &data, bytes);
    }
    for (unsigned i = 0; i < 2 && reads(); ++i) x.set_vector(2 + i * dwords, lane, dwords, old[i]);
  }
};

void add_pairs(std::vector<Script>& scripts) {
  for (const char* verb : {"read", "write", "wrxchg"}) {
    for (const unsigned dwords : {1, 2}) {
      for (const PairAccess& access :
           {PairAccess{verb, dwords, false, {255, 3}}, PairAccess{verb, dwords, false, {7, 7}},
            PairAccess{verb, dwords, true, {2, 27}}}) {
        scripts.push_back({access.code(),
                           [=](State& x) {
                             x.set_pair(kExec, kSomeLanes);
                             for (const unsigned lane : LanesOf(x.exec())) x.v[2][lane] = 8 * (63 - lane);
                           },
                           [=](State& x) {
                             for (const unsigned lane : LanesOf(x.exec())) access.apply(x, lane);
                           }});
      }
    }
  }
}

// Stores the dwords whose top bit is set, without that bit (RDNA3, section 16.15).
Script conditional_exchange() {
  return {"ds_condxchg32_rtn_b64 v[6:7], v2, v[4:5] offset:21",
          [](State& x) {
            for (const unsigned lane : LanesOf(x.exec())) x.v[2][lane] = 8 * lane;
          },
          [](State& x) {
            for (const unsigned lane : LanesOf(x.exec())) {
              for (const unsigned i : {0, 1}) {
                u8* memory = &x.lds[16 + 8 * lane + 4 * i];
                x.v[6 + i][lane] = load<u32>(memory);
                if (bit(x.v[4 + i][lane], 31)) store<u32>(memory, x.v[4 + i][lane] & 0x7fffffff);
              }
            }
          }};
}

// The src2 instructions take their data from a second address.
void add_src2(std::vector<Script>& scripts) {
  struct Row {
    const char* name;
    u64 old;
    u64 data;
    u64 result;
  };
  constexpr u64 kHigh = u64{1} << 32;
  constexpr u64 kMinusOne = ~u64{0};
  constexpr u64 kOneF64 = 0x3ff0'0000'0000'0000, kMinusTwoF64 = 0xc000'0000'0000'0000;
  const std::vector<Row> rows{{"add_src2_u32", 0xffffffff, 3, 2},
                              {"sub_src2_u32", 7, 3, 4},
                              {"rsub_src2_u32", 3, 8, 5},
                              {"inc_src2_u32", 3, 8, 4},
                              {"dec_src2_u32", 0, 8, 8},
                              {"min_src2_i32", 1, 0xffffffff, 0xffffffff},
                              {"max_src2_i32", 0xffffffff, 1, 1},
                              {"min_src2_u32", 0xffffffff, 1, 1},
                              {"max_src2_u32", 1, 0xffffffff, 0xffffffff},
                              {"and_src2_b32", 6, 3, 2},
                              {"or_src2_b32", 6, 3, 7},
                              {"xor_src2_b32", 6, 3, 5},
                              {"write_src2_b32", 6, kHigh + 3, 3},
                              {"min_src2_f32", 0xbf800000, 0xc0000000, 0xc0000000},
                              {"max_src2_f32", 0xc0000000, 0xbf800000, 0xbf800000},
                              {"add_src2_f32", 0x3f800000, 0x40000000, 0x40400000},
                              {"add_src2_u64", 0xffffffff, 3, kHigh + 2},
                              {"sub_src2_u64", 2, 3, kMinusOne},
                              {"rsub_src2_u64", 1, kHigh, kHigh - 1},
                              {"inc_src2_u64", 3, kHigh, 4},
                              {"dec_src2_u64", 0, kHigh, kHigh},
                              {"min_src2_i64", 1, kMinusOne, kMinusOne},
                              {"max_src2_i64", kMinusOne, kHigh, kHigh},
                              {"min_src2_u64", kMinusOne, kHigh, kHigh},
                              {"max_src2_u64", 1, kMinusOne, kMinusOne},
                              {"and_src2_b64", 6 * kHigh, 3 * kHigh, 2 * kHigh},
                              {"or_src2_b64", 6 * kHigh, 3 * kHigh, 7 * kHigh},
                              {"xor_src2_b64", 6 * kHigh, 3 * kHigh, 5 * kHigh},
                              {"write_src2_b64", 6, kHigh + 3, kHigh + 3},
                              {"min_src2_f64", kOneF64, kMinusTwoF64, kMinusTwoF64},
                              {"max_src2_f64", kMinusTwoF64, kOneF64, kOneF64}};
  // Two dwords up, by the offset; 256 down, by the offset; and 256 down, by the address's upper bits.
  const std::array<std::tuple<unsigned, u32, unsigned>, 3> ways{
      {{1032, 0, 2}, {0, 0, 0x7f00}, {0, 0x7f00U << 17, 0x8000}}};
  for (const Row& row : rows) {
    const auto [data_at, upper_bits, offset] = ways[scripts.size() % ways.size()];
    const auto prepare = [=](State& x) {
      for (const unsigned lane : LanesOf(x.exec())) {
        x.v[2][lane] = upper_bits + 1024 + 16 * lane;
        store(&x.lds[1024 + 16 * lane], row.old);
        store(&x.lds[data_at + 16 * lane], row.data);
      }
    };
    scripts.push_back({fmt::format("ds_{} v2 offset:{}", row.name, offset), prepare, [=](State& x) {
                         for (const unsigned lane : LanesOf(x.exec()))
                           store(&x.lds[1024 + 16 * lane], row.result);
                       }});
  }
}

std::vector<Script> lds_scripts() {
  const auto prepare = [](State& x) {
    x.set_pair(kExec, kSomeLanes);
    x.s[kM0] = 0x40;
  };
  const auto with_m0_zero = [=](State& x) { prepare(x), x.s[kM0] = 0; };
  const auto counts = [](int step) {
    return [=](State& x) {
      const u32 old = load<u32>(&x.lds[12]);
      store<u32>(&x.lds[12], old + step * std::popcount(x.exec()));
      for (const unsigned lane : LanesOf(x.exec())) x.v[4][lane] = old;
    };
  };
  std::vector<Script> scripts{
      {"ds_read_addtid_b32 v4 offset:300", prepare,
       [](State& x) {
         for (const unsigned lane : LanesOf(x.exec()))
           x.v[4][lane] = load<u32>(&x.lds[0x40 + 300 + 4 * lane]);
       }},
      {"ds_write_addtid_b32 v4 offset:300", prepare,
       [](State& x) {
         for (const unsigned lane : LanesOf(x.exec())) store(&x.lds[0x40 + 300 + 4 * lane], x.v[4][lane]);
       }},
      {"ds_append v4 offset:12", with_m0_zero, counts(1)},
      {"ds_consume v4 offset:12", with_m0_zero, counts(-1)},
      {"ds_append v4 offset:12", prepare, counts(1), kRdna4},
      {"ds_append v4 offset:12", [](State& x) { x.set_pair(kExec, 0); }, nothing},
  };
  add_pairs(scripts);
  add_src2(scripts);
  scripts.push_back(conditional_exchange());
  return scripts;
}

const TestedCode kTested = tested_by(lds_scripts);

TEST(Instructions, LdsPairsCountersAndLaneAddresses) { expect_scripts(lds_scripts()); }

// LLVM's AMDGPUUsage, under M0.
TEST(Instructions, OnlyGcn3LimitsLdsByM0) {
  const auto prepare = [](State& x) {
    x.s[kM0] = 108;
    for (const unsigned lane : LanesOf(x.exec())) x.v[2][lane] = 4 * lane;
  };
  const auto reads_lanes = [](unsigned count) {
    return [=](State& x) {
      for (const unsigned lane : LanesOf(x.exec()))
        x.v[4][lane] = lane < count ? load<u32>(&x.lds[8 + 4 * lane]) : 0;
    };
  };
  const std::string read = "ds_read_b32 v4, v2 offset:8";
  expect_scripts({{read, prepare, reads_lanes(25)}}, {"gfx803"});
  expect_scripts({{read, prepare, reads_lanes(64)}}, {"gfx900"});
  EXPECT_THAT([&] { refusal_of("gfx803", "ds_write_b32 v2, v4", prepare); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("M0")));
}

}  // namespace
}  // namespace lanediff::oracle
