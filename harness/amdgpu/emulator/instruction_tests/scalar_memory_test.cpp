// Vega 7nm, sections 7.2.1 and 7.4; RDNA3 and RDNA4, section 8.1.

#include <gtest/gtest.h>

#include "emulator/instruction_tests/memory_routes.h"
#include "emulator/instruction_tests/operands.h"

namespace lanediff::oracle {
namespace {

struct Offset {
  const char* text;
  // With s12 at 100 and M0 at 203.
  u32 bytes;
};

void add_accesses(std::vector<Script>& scripts, bool has_resource, unsigned dwords, Offset offset,
                  u32 records = ~0U) {
  const std::string size = dwords == 1 ? "dword" : dwords == 3 ? "b96" : "dwordx" + std::to_string(dwords);
  const std::string operands = size + ' ' + register_text('s', 16, dwords) +
                               (has_resource ? ", s[8:11], " : ", s[8:9], ") + offset.text;
  const std::string stem = has_resource ? "s_buffer_" : "s_";
  const auto prepare = [=](State& x) {
    // They ignore the scale of the stride.
    BufferResource{.stride = records == ~0U ? 0U : 4,
                   .records = records == ~0U ? records : records / 4,
                   .stride_scale = 1}
        .store_in(x);
    x.set_pair(kExec, 0);
    x.s[12] = 100;
    x.s[kM0] = 203;
  };
  scripts.push_back({stem + "load_" + operands, prepare, [=](State& x) {
                       for (u32 i = 0, at = offset.bytes; i < dwords; ++i, at += 4)
                         x.s[16 + i] = at < records ? load<u32>(&x.global[at]) : 0;
                     }});
  if (dwords == 3 || dwords > 4) return;
  scripts.push_back({stem + "store_" + operands, prepare, [=](State& x) {
                       for (u32 i = 0, at = offset.bytes; i < dwords && at < records; ++i, at += 4)
                         store(&x.global[at], x.s[16 + i]);
                     }});
}

// Each part of the address is aligned to the size alone (RDNA4, sections 8.1.1 to 8.1.3).
void add_narrow_loads(std::vector<Script>& scripts) {
  for (const std::string type : {"u8", "i8", "u16", "i16"}) {
    const Kind kind = Kind::named(type);
    const u32 at = kind.width == 8 ? 3 + 101 + 7 : 2 + 100 + 6;
    const auto add = [&](const std::string& code, u32 records) {
      const auto prepare = [=](State& x) {
        BufferResource{.base = State::global_address() + 3, .records = records}.store_in(x);
        x.s[12] = 101;
        store<u16>(&x.global[at], 0x9182);
      };
      scripts.push_back(
          {code, prepare, [=](State& x) { x.s[16] = records > 106 ? kind.wrapped(0x9182) : 0; }});
    };
    add("s_load_" + type + " s16, s[8:9], s12 offset:7", ~0U);
    for (const u32 records : {106, 112})
      add("s_buffer_load_" + type + " s16, s[8:11], s12 offset:7", records);
  }
}

// The offset in a register counts in 64 bytes.
void add_scratch_accesses(std::vector<Script>& scripts) {
  for (const unsigned dwords : {1, 2, 4}) {
    for (const Offset offset : {Offset{"s12", 6400}, {"s12 offset:4", 6404}, {"128", 128}}) {
      const std::string operands = "dword" + (dwords == 1 ? "" : "x" + std::to_string(dwords)) + ' ' +
                                   register_text('s', 16, dwords) + ", s[8:9], " + offset.text;
      const auto prepare = [](State& x) { x.set_pair(8, State::global_address()), x.s[12] = 100; };
      scripts.push_back({"s_scratch_load_" + operands, prepare,
                         [=](State& x) { std::memcpy(&x.s[16], &x.global[offset.bytes], 4 * dwords); }});
      scripts.push_back({"s_scratch_store_" + operands, prepare,
                         [=](State& x) { std::memcpy(&x.global[offset.bytes], &x.s[16], 4 * dwords); }});
    }
  }
}

std::vector<Script> scalar_accesses() {
  std::vector<Script> scripts;
  for (const unsigned dwords : {1, 2, 3, 4, 8, 16}) {
    for (const bool has_resource : {false, true}) {
      for (const Offset offset : {Offset{"9000", 9000},
                                  {"7", 4},
                                  {"s12", 100},
                                  {"m0", 200},
                                  {"s12 offset:24", 124},
                                  {"null offset:40", 40}}) {
        add_accesses(scripts, has_resource, dwords, offset);
      }
    }
    add_accesses(scripts, false, dwords, {"s12 offset:-24", 76});
    add_accesses(scripts, true, dwords, {"s12", 100}, 112);
    add_accesses(scripts, true, dwords, {"s12", 100}, 100);
  }
  add_narrow_loads(scripts);
  add_scratch_accesses(scripts);
  for (const i32 offset : {0x7ffffc, -0x800000}) {
    scripts.push_back(
        {"s_load_b32 s16, s[8:9], s12 offset:" + std::to_string(offset),
         [=](State& x) { x.set_pair(8, State::global_address() - offset - 0x900000), x.s[12] = 0x900008; },
         [](State& x) { x.s[16] = load<u32>(&x.global[8]); }});
  }
  // Each part of the address loses its two low bits before they are added.
  add_accesses(scripts, false, 1, {"m0 offset:3", 200});
  scripts.push_back({"s_load_dwordx2 s[8:9], s[8:9], 2",
                     [](State& x) { x.set_pair(8, State::global_address() + 18); },
                     [](State& x) { x.set_pair(8, load<u64>(&x.global[16])); }});
  return scripts;
}

const TestedCode kTested = tested_by(scalar_accesses);

TEST(Instructions, ScalarLoadsAndStores) { expect_scripts(scalar_accesses()); }

}  // namespace
}  // namespace lanediff::oracle
