#include <gmock/gmock.h>

#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/memory_routes.h"
#include "emulator/instruction_tests/operands.h"

namespace lanediff::oracle {
namespace {

constexpr u64 kSomeLanes = 0xb6d1'ffff'0f35'c8e3;

struct Transfer {
  std::string name;
  std::string lds_name;
  unsigned bytes;
  bool is_signed = false;

  unsigned dwords() const { return (bytes + 3) / 4; }
  bool is_half() const { return name.find("d16") != std::string::npos; }
  unsigned shift() const { return name.ends_with("_hi") ? 16 : 0; }
  std::string mnemonic(const MemoryRoute& route) const {
    return route.family + '_' + (route.family == "ds" ? lds_name : name);
  }
  Wide read(const u8* memory) const {
    Wide value = 0;
    std::memcpy(&value, memory, bytes);
    return is_signed ? signed_field(value, 0, 8 * bytes) : value;
  }
};

const Transfer kLoads[]{
    {"load_ubyte", "read_u8", 1},
    {"load_sbyte", "read_i8", 1, true},
    {"load_ushort", "read_u16", 2},
    {"load_sshort", "read_i16", 2, true},
    {"load_dword", "read_b32", 4},
    {"load_dwordx2", "read_b64", 8},
    {"load_dwordx3", "read_b96", 12},
    {"load_dwordx4", "read_b128", 16},
    {"load_ubyte_d16", "read_u8_d16", 1},
    {"load_ubyte_d16_hi", "read_u8_d16_hi", 1},
    {"load_sbyte_d16", "read_i8_d16", 1, true},
    {"load_sbyte_d16_hi", "read_i8_d16_hi", 1, true},
    {"load_short_d16", "read_u16_d16", 2},
    {"load_short_d16_hi", "read_u16_d16_hi", 2},
};

const Transfer kStores[]{
    {"store_byte", "write_b8", 1},      {"store_byte_d16_hi", "write_b8_d16_hi", 1},
    {"store_short", "write_b16", 2},    {"store_short_d16_hi", "write_b16_d16_hi", 2},
    {"store_dword", "write_b32", 4},    {"store_dwordx2", "write_b64", 8},
    {"store_dwordx3", "write_b96", 12}, {"store_dwordx4", "write_b128", 16},
};

// Calls `each` for the active lanes, with their memory.
void add_script(std::vector<Script>& scripts, const std::string& code, const MemoryRoute& route,
                const Transfer& transfer,
                const std::function<void(State&, unsigned lane, u8* memory)>& each) {
  const bool is_swizzled = route.family == "buffer" && route.space == Space::Scratch;
  for (const u64 exec : {kAllLanes, kSomeLanes, u64{0}}) {
    const u32 alignment = exec == kSomeLanes && !is_swizzled ? 1 : std::bit_ceil(transfer.bytes);
    scripts.push_back({code,
                       [=, &route](State& x) {
                         x.set_pair(kExec, exec);
                         // It places a load to LDS. Otherwise GCN 3 takes it for the size of LDS.
                         x.s[kM0] = code.find("lds") == std::string::npos &&
                                            x.platform.has(Feature::LDSRequiresM0Init)
                                        ? State::kMemoryBytes
                                        : 256;
                         // Lanes that are off keep wild addresses.
                         for (const unsigned lane : LanesOf(x.exec()))
                           route.aim(x, lane, route.place_of(lane, alignment));
                       },
                       [=, &route](State& x) {
                         for (const unsigned lane : LanesOf(x.exec()))
                           each(x, lane, route.memory(x, lane, route.place_of(lane, alignment)));
                       },
                       route.only});
  }
}

void add_load(std::vector<Script>& scripts, const MemoryRoute& route, const Transfer& load, char file,
              unsigned reg) {
  const unsigned index = file == 'a' ? State::kVectors + reg : reg;
  add_script(scripts, route.code(load.mnemonic(route), register_text(file, reg, load.dwords()), ""), route,
             load, [=](State& x, unsigned lane, const u8* memory) {
               Wide value = load.read(memory);
               if (load.is_half()) {
                 // CDNA4, section 9.1.6.
                 const u32 other_half = x.has_ecc() ? 0 : x.v[index][lane] & 0xffff0000 >> load.shift();
                 value = field(value, 0, 16) << load.shift() | other_half;
               }
               x.set_vector(index, lane, load.dwords(), value);
             });
}

void add_store(std::vector<Script>& scripts, const MemoryRoute& route, const Transfer& store, char file) {
  add_script(scripts, route.code(store.mnemonic(route), "", register_text(file, 4, store.dwords())), route,
             store, [=](State& x, unsigned lane, u8* memory) {
               const Wide value =
                   x.vector(file == 'a' ? State::kVectors + 4 : 4, lane, store.dwords()) >> store.shift();
               std::memcpy(memory, &value, store.bytes);
             });
}

void add_register_transfers(std::vector<Script>& scripts) {
  for (const MemoryRoute& route : memory_routes()) {
    const bool has_agprs = route.is_open_where({.with = {Feature::GFX90AInsts}});
    for (const Transfer& load : kLoads) {
      add_load(scripts, route, load, 'v', 4);
      if (load.dwords() != 4 &&
          (load.name != "load_short_d16_hi" || !route.is_open_where({.with = {Feature::GFX9Insts}})))
        continue;
      if (has_agprs) add_load(scripts, route, load, 'a', 4);
      // Over its own address.
      add_load(scripts, route, load, 'v', 2);
    }
    for (const Transfer& store : kStores) add_store(scripts, route, store, 'v');
    if (has_agprs) add_store(scripts, route, kStores[5], 'a');
  }
}

// The instruction's offset counts in LDS as well (CDNA4, sections 9.1.9 and 10.3).
void add_loads_to_lds(std::vector<Script>& scripts) {
  for (const MemoryRoute& route : memory_routes()) {
    const size_t offset_at = route.tail.find("offset:");
    const int offset = offset_at == std::string::npos ? 0 : std::stoi(route.tail.substr(offset_at + 7));
    if (route.family == "flat" || route.family == "ds" || offset < -256 || offset > 4096) continue;
    for (const Transfer& load : kLoads) {
      const bool is_wide = load.bytes > 4;
      if (load.is_half() || load.bytes == 8 || (is_wide && route.family == "scratch")) continue;
      const auto to_lds = [=](State& x, unsigned lane, const u8* memory) {
        const Wide value = load.read(memory);
        std::memcpy(&x.lds[x.s[kM0] + offset + lane * (is_wide ? 16 : 4)], &value, 4 * load.dwords());
      };
      const bool is_new_scratch_mode =
          route.family == "scratch" && route.tail.starts_with(route.is_uniform ? ", off" : ", s8");
      if (route.family != "buffer")
        add_script(scripts, route.code(route.family + "_load_lds" + load.name.substr(4), "", ""), route, load,
                   to_lds);
      if (route.family == "buffer" || (!is_wide && !is_new_scratch_mode)) {
        add_script(scripts, route.code(load.mnemonic(route), "", "") + " lds", route, load, to_lds);
      }
    }
  }
}

// RDNA3, section 11.2.
void add_lane_addresses(std::vector<Script>& scripts) {
  const auto prepare = [](State& x) {
    x.set_pair(kExec, kSomeLanes), x.set_pair(8, State::global_address() + 9000);
  };
  scripts.push_back({"global_load_dword_addtid v4, s[8:9] offset:-1000", prepare, [](State& x) {
                       for (const unsigned lane : LanesOf(x.exec()))
                         x.v[4][lane] = load<u32>(&x.global[8000 + 4 * lane]);
                     }});
  scripts.push_back({"global_store_dword_addtid v4, s[8:9] offset:-1000", prepare, [](State& x) {
                       for (const unsigned lane : LanesOf(x.exec()))
                         store(&x.global[8000 + 4 * lane], x.v[4][lane]);
                     }});
}

// M0 has a bit for each register, and one that is left out keeps its place in memory (RDNA4, section 11.5).
void add_blocks(std::vector<Script>& scripts) {
  // A block takes all of a lane's scratch.
  static const std::vector<MemoryRoute> routes{
      {"global", Space::Global, "v2", ", s[8:9] offset:-8",
       [](State& x, unsigned lane, u32 at) {
         x.set_pair(8, State::global_address()), x.v[2][lane] = at + 8;
       }},
      {"scratch", Space::Scratch, "v2", ", off offset:-8",
       [](State& x, unsigned lane, u32 at) { x.v[2][lane] = at + 8; }},
      {"scratch", Space::Scratch, "off", ", s8 offset:12",
       [](State& x, unsigned, u32 at) { x.s[8] = at - 12; }},
  };
  for (const MemoryRoute& route : routes) {
    const auto place = [&route](unsigned lane) {
      return route.space == Space::Scratch ? 0 : route.place_of(lane, 4);
    };
    for (const u32 mask : {0x8d35'f0b2U, 0x7000'0001U, ~0U, 0U}) {
      const auto prepare = [=, &route](State& x) {
        x.set_pair(kExec, kSomeLanes);
        x.s[kM0] = mask;
        for (const unsigned lane : LanesOf(x.exec())) route.aim(x, lane, place(lane));
      };
      const auto for_each_dword = [=, &route](void (*act)(u32& reg, u8* memory)) {
        return [=, &route](State& x) {
          for (const unsigned lane : LanesOf(x.exec())) {
            for (const unsigned reg : LanesOf(mask))
              act(x.v[reg][lane], route.memory(x, lane, place(lane) + 4 * reg));
          }
        };
      };
      scripts.push_back({route.code(route.family + "_load_block", "v[0:31]", ""), prepare,
                         for_each_dword([](u32& reg, u8* memory) { reg = load<u32>(memory); })});
      scripts.push_back({route.code(route.family + "_store_block", "", "v[0:31]"), prepare,
                         for_each_dword([](u32& reg, u8* memory) { store(memory, reg); })});
    }
  }
}

// The lane's id is its index, and M0 and the instruction's offset place the data in LDS.
Script store_from_lds() {
  return {"buffer_store_lds_dword s[8:11], 32 offset:8 lds",
          [](State& x) { BufferResource{.stride = 12, .adds_lane = true}.store_in(x), x.s[kM0] = 16; },
          [](State& x) {
            for (const unsigned lane : LanesOf(x.exec()))
              store(&x.global[40 + 12 * lane], load<u32>(&x.lds[24 + 4 * lane]));
          }};
}

std::vector<Script> loads_and_stores() {
  std::vector<Script> scripts{store_from_lds()};
  add_register_transfers(scripts);
  add_loads_to_lds(scripts);
  add_lane_addresses(scripts);
  add_blocks(scripts);
  return scripts;
}

const TestedCode kTested = tested_by(loads_and_stores);

TEST(Instructions, LoadsAndStores) {
  Platforms platforms = all_platforms();
  platforms.insert(platforms.end(), {"gfx906:sramecc-", "gfx90a:sramecc-"});
  expect_scripts(loads_and_stores(), platforms);
}

// RDNA3, section 11.1.1.
TEST(Instructions, AFlatOffsetCannotLeadIntoAnAperture) {
  const std::string code = "flat_load_dword v4, v[2:3] offset:8";
  for (const Platform& platform : Platforms{"gfx90a", {"gfx1100", 32}, {"gfx1201", 32}}) {
    Bench bench(platform, {code});
    for (const u64 aperture : {kLdsAperture, kScratchAperture}) {
      State state = State::junk_with_memory(platform);
      for (const unsigned lane : LanesOf(state.exec())) state.set_vector(2, lane, 2, aperture);
      EXPECT_NO_THROW(bench.run(code, state));
      state.set_vector(2, 5, 2, aperture - 4);
      EXPECT_THAT([&] { bench.run(code, state); },
                  testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("its aperture")));
    }
  }
}

// LLVM's AMDGPUUsage, under Flat Scratch. Such a unit is one dword of each lane.
TEST(Instructions, Gcn3CountsFlatScratchIn256Bytes) {
  const auto prepare = [](State& x) {
    x.s[kFlatScratch + 1] = 3;
    for (const unsigned lane : LanesOf(x.exec())) x.set_vector(2, lane, 2, kScratchAperture + 8);
  };
  const auto effect = [](State& x) {
    for (const unsigned lane : LanesOf(x.exec()))
      x.v[4][lane] = load<u32>(&x.scratch[lane * State::kScratchBytes + 20]);
  };
  expect_scripts({{"flat_load_dword v4, v[2:3]", prepare, effect}}, {"gfx803"});
}

TEST(Instructions, OneFlatAccessReachesAllThreeSpaces) {
  const auto route_of = [](unsigned lane) -> const MemoryRoute& { return memory_routes()[lane % 3]; };
  const auto aim = [=](State& x) {
    const u64 bases[]{State::global_address(), kLdsAperture, kScratchAperture};
    for (const unsigned lane : LanesOf(x.exec()))
      x.set_vector(2, lane, 2, bases[lane % 3] + route_of(lane).place_of(lane, 8));
  };
  const auto memory = [=](State& x, unsigned lane) {
    return route_of(lane).memory(x, lane, route_of(lane).place_of(lane, 8));
  };
  expect_scripts({
      {"flat_load_dwordx2 v[2:3], v[2:3]", aim,
       [=](State& x) {
         for (const unsigned lane : LanesOf(x.exec())) x.set_vector(2, lane, 2, load<u64>(memory(x, lane)));
       }},
      {"flat_store_dword v[2:3], v4", aim,
       [=](State& x) {
         for (const unsigned lane : LanesOf(x.exec())) store(memory(x, lane), x.v[4][lane]);
       }},
  });
}

}  // namespace
}  // namespace lanediff::oracle
