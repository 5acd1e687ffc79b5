#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "emulator/instruction_tests/platform.h"
#include "isa/registers.h"

namespace lanediff::oracle {

// Integer results are worked out exactly in this, and then wrapped or saturated.
using Wide = __int128;

constexpr u64 kAllLanes = ~u64{0};

// SplitMix64, so that every platform sees the same operands.
class Random {
 public:
  explicit Random(std::string_view seed);
  u64 operator()();
  u32 below(u64 limit) { return (*this)() % limit; }
  bool one_in(unsigned count) { return below(count) == 0; }
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  u64 state_ = 0;
};

// All that one instruction can see or change. Plain arrays, because tests are not optimised.
struct State {
  static constexpr unsigned kVectors = 32;
  static constexpr u32 kMemoryBytes = 16384;
  static constexpr u32 kScratchBytes = 128;
  static constexpr u32 kDefaultMode = mode::kLikeHost | mode::kDx10Clamp | mode::kIeee;

  // Random registers, a full EXEC and no memory.
  static State junk(const Platform& platform);
  static State junk_with_memory(const Platform& platform);
  static u64 global_address();
  static u64 scratch_address();

  bool has_ecc() const {
    return platform.subtarget->has(Feature::SupportsSRAMECC) && platform.target.sramecc != false;
  }
  // The lanes that are on. A wave of 32 ignores the upper half of a mask.
  u64 exec() const { return mask(kExec); }
  u64 mask(unsigned first) const { return pair(first) & low_bits(platform.lanes); }
  void set_mask(unsigned first, u64 value) { std::memcpy(&s[first], &value, platform.lanes / 8); }
  u64 pair(unsigned first) const { return load<u64>(&s[first]); }
  void set_pair(unsigned first, u64 value) { store(&s[first], value); }
  Wide vector(unsigned first, unsigned lane, unsigned dwords) const;
  void set_vector(unsigned first, unsigned lane, unsigned dwords, Wide value);

  // By operand code, with SCC at kScc.
  u32 s[kScalarCount];
  // The VGPRs, and then the AGPRs.
  u32 v[2 * kVectors][kMaxLanes];
  u32 mode;
  Bytes global;
  Bytes lds;
  // Each lane's bytes side by side.
  Bytes scratch;
  // For effects that depend on it.
  Platform platform;
};

// The first place where they differ, in words. Empty if there is none. Only the wave's own lanes count.
std::string difference(const State& actual, const State& expected);

// Assembles many snippets of at most 60 bytes at once, and runs any of them on a wave in a given state.
class Bench {
 public:
  // Leaves out the snippets that the assembler refuses for this platform.
  Bench(const Platform& platform, const std::vector<std::string>& snippets);
  ~Bench();
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  const Platform& platform() const { return platform_; }
  bool has(const std::string& snippet) const;
  u64 address_of(const std::string& snippet) const;
  // For a single instruction, the first few runs also fail the test unless Instruction::reads and
  // Instruction::writes are complete. Throws what the interpreter throws, with OutOfBounds and Trap as a
  // runtime_error.
  State run(const std::string& snippet, const State& before);
  // Returns whether it was so.
  bool expect(const std::string& snippet, const State& before, const State& expected);

 private:
  class Machine;
  Platform platform_;
  // Null if the assembler takes no snippet.
  std::unique_ptr<Machine> machine_;
};

}  // namespace lanediff::oracle
