#include <fmt/core.h>

#include "emulator/address_map.h"
#include "emulator/instruction_tests/bench.h"

namespace lanediff::oracle {
namespace {

Bytes random_bytes(size_t size, Random& random) {
  Bytes bytes(size);
  for (u8& byte : bytes) byte = random();
  return bytes;
}

std::string memory_difference(const char* name, const Bytes& actual, const Bytes& expected) {
  if (actual == expected) return "";
  size_t at = 0;
  while (load<u32>(&actual[at]) == load<u32>(&expected[at])) at += 4;
  return fmt::format("{} at {} is {:#x}, not {:#x}. ", name, at, load<u32>(&actual[at]),
                     load<u32>(&expected[at]));
}

State on(const Platform& platform, State state) {
  state.platform = platform;
  // GCN 3 wants the size of LDS in M0, and in FLAT_SCRATCH a size and an offset (LLVM's AMDGPUUsage).
  if (platform.family() == Family::Gfx8) {
    state.s[kM0] = ~0U;
    state.set_pair(kFlatScratch, State::kScratchBytes);
  }
  return state;
}

}  // namespace

Random::Random(std::string_view seed) {
  for (const char letter : seed) state_ = (*this)() + letter;
}

u64 Random::operator()() {
  u64 x = state_ += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

State State::junk(const Platform& platform) {
  static const State junk = [] {
    Random random("registers");
    State state{.mode = kDefaultMode};
    for (u32& word : state.s) word = random();
    for (auto& lanes : state.v) {
      for (u32& word : lanes) word = random();
    }
    state.s[kScc] = 0;
    state.set_pair(kExec, kAllLanes);
    state.set_pair(kFlatScratch, scratch_address());
    return state;
  }();
  return on(platform, junk);
}

State State::junk_with_memory(const Platform& platform) {
  static const State with_memory = [] {
    Random random("memory");
    State state = junk({});
    state.global = random_bytes(kMemoryBytes, random);
    state.lds = random_bytes(kMemoryBytes, random);
    state.scratch = random_bytes(kScratchBytes * kMaxLanes, random);
    return state;
  }();
  return on(platform, with_memory);
}

// Half of it lies below a multiple of 4 GiB, so that address arithmetic must carry.
u64 State::global_address() { return (u64{1} << 46) - kMemoryBytes / 2; }

u64 State::scratch_address() { return kScratchBase; }

Wide State::vector(unsigned first, unsigned lane, unsigned dwords) const {
  unsigned __int128 value = 0;
  for (unsigned i = dwords; i-- > 0;) value = value << 32 | v[first + i][lane];
  return static_cast<Wide>(value);
}

void State::set_vector(unsigned first, unsigned lane, unsigned dwords, Wide value) {
  for (unsigned i = 0; i < dwords; ++i) v[first + i][lane] = value >> 32 * i;
}

std::string difference(const State& actual, const State& expected) {
  if (actual.mode != expected.mode)
    return fmt::format("MODE is {:#x}, not {:#x}", actual.mode, expected.mode);
  for (Reg reg = 0; std::memcmp(actual.s, expected.s, sizeof actual.s) != 0; ++reg) {
    if (actual.s[reg] == expected.s[reg]) continue;
    return fmt::format("{} is {:#x}, not {:#x}", register_name(reg), actual.s[reg], expected.s[reg]);
  }
  const unsigned lanes = expected.platform.lanes;
  for (unsigned index = 0; index < 2 * State::kVectors; ++index) {
    for (unsigned lane = 0; std::memcmp(actual.v[index], expected.v[index], 4 * lanes) != 0; ++lane) {
      if (actual.v[index][lane] == expected.v[index][lane]) continue;
      return fmt::format("{}{} in lane {} is {:#x}, not {:#x}", index < State::kVectors ? 'v' : 'a',
                         index % State::kVectors, lane, actual.v[index][lane], expected.v[index][lane]);
    }
  }
  return memory_difference("global memory", actual.global, expected.global) +
         memory_difference("LDS", actual.lds, expected.lds) +
         memory_difference("scratch", actual.scratch, expected.scratch);
}

}  // namespace lanediff::oracle
