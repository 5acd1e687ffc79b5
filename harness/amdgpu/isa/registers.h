#pragma once

#include <array>
#include <memory>
#include <string>

#include "support/bytes.h"

namespace lanediff {

constexpr unsigned kMaxLanes = 64;

// One numbering for the registers of all generations. Most scalars keep their operand codes.
using Reg = u16;
// What every generation has. Subtarget::addressable_sgprs may be more.
constexpr Reg kSgprCount = 102;
constexpr Reg kVcc = 106;
constexpr Reg kTtmp0 = 108;
constexpr Reg kM0 = 124;
constexpr Reg kExec = 126;
constexpr Reg kFlatScratch = 128;
constexpr Reg kXnackMask = 130;
constexpr Reg kScc = 132;
constexpr Reg kScalarCount = 133;
// A pair that takes what is written to NULL. Nothing reads it.
constexpr Reg kDiscarded = 134;
constexpr Reg kVgpr0 = 256;
constexpr Reg kAgpr0 = 512;
constexpr Reg kRegisterEnd = 768;

constexpr bool is_vector(Reg reg) { return reg >= kVgpr0; }
std::string register_name(Reg reg);

struct RegisterRange {
  Reg first = 0;
  u16 count = 0;

  Reg end() const { return first + count; }
  bool contains(Reg reg) const { return reg >= first && reg < end(); }
  bool overlaps(RegisterRange other) const {
    return count != 0 && other.count != 0 && first < other.end() && other.first < end();
  }
};

// Where flat addresses reach LDS and scratch. Each aperture is 4 GiB long.
constexpr u64 kLdsAperture = u64{1} << 48;
constexpr u64 kScratchAperture = u64{2} << 48;

// The MODE register (Vega 7nm, section 3.5). "Other" floats are f16 and f64.
namespace mode {
constexpr u32 kRoundF32 = 3 << 0;
constexpr u32 kRoundOther = 3 << 2;
constexpr u32 kKeepF32InputDenormals = 1 << 4;
constexpr u32 kKeepF32OutputDenormals = 1 << 5;
constexpr u32 kKeepOtherInputDenormals = 1 << 6;
constexpr u32 kKeepOtherOutputDenormals = 1 << 7;
constexpr u32 kDx10Clamp = 1 << 8;
constexpr u32 kIeee = 1 << 9;
constexpr u32 kF16Overflow = 1 << 23;
constexpr u32 kGprIndexing = 1 << 27;
constexpr u32 kSkipVectors = 1 << 28;
// Not hardware's: on RDNA 4, the output modifier works in every mode.
constexpr u32 kAlwaysTakesOmod = 1U << 31;
// RDNA 4's MODE lacks these, and acts as if they were set.
constexpr u32 kImpliedOnGfx12 = kDx10Clamp | kIeee | kAlwaysTakesOmod;
// What the host does by itself: round to nearest even, and keep denormals.
constexpr u32 kLikeHost = 0xf0;
}  // namespace mode

// One vector register. The dwords of a wider operand lie kMaxLanes apart.
struct alignas(64) Lanes : std::array<u32, kMaxLanes> {};

// Iterates over the set bits of a lane mask.
class LanesOf {
 public:
  explicit LanesOf(u64 mask) : mask_(mask) {}
  LanesOf begin() const { return *this; }
  static LanesOf end() { return LanesOf(0); }
  unsigned operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const LanesOf&) const = default;

 private:
  u64 mask_;
};

// As a loop over LanesOf, but one that vectorises when every lane is on.
template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(u64 mask, Visit visit) {
  if (mask == ~u64{0}) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) visit(lane);
  } else if (mask == ~u32{0}) {
    for (unsigned lane = 0; lane < kMaxLanes / 2; ++lane) visit(lane);
  } else {
    for (const unsigned lane : LanesOf(mask)) visit(lane);
  }
}

constexpr u64 lane_bit(unsigned lane) { return u64{1} << lane; }

// A wave's registers: all that an ALU instruction can see.
class Registers {
 public:
  explicit Registers(unsigned lanes)
      : wave_size(lanes),
        all_lanes(low_bits(lanes)),
        vectors_(std::make_unique_for_overwrite<Lanes[]>(kRegisterEnd - kVgpr0)) {}

  Lanes& vector(Reg reg) { return vectors_[reg - kVgpr0]; }
  const Lanes& vector(Reg reg) const { return vectors_[reg - kVgpr0]; }
  u64 pair(Reg reg) const { return load<u64>(&scalars[reg]); }
  void set_pair(Reg reg, u64 value) { store(&scalars[reg], value); }
  u64 exec() const { return pair(kExec) & all_lanes; }

  // SCC has a zero after it, so that it can be read as a pair.
  alignas(8) std::array<u32, kDiscarded + 2> scalars{};
  u32 mode = mode::kLikeHost;
  const unsigned wave_size;
  const u64 all_lanes;
  // Counts the wave's instructions, and stands in for time.
  u64 clock = 0;
  // The wave has asked for the time, or where it runs.
  bool has_read_environment = false;
  // When it last asked for the time. A wave that does so is never in the same state twice.
  u64 last_clock_read = 0;

 private:
  std::unique_ptr<Lanes[]> vectors_;
};

}  // namespace lanediff
