#pragma once

#include "isa/opcode.h"
#include "isa/registers.h"

namespace lanediff {

using LaneAddresses = std::array<u64, kMaxLanes>;
// Where each lane's bytes lie on the host.
using LanePointers = std::array<u8*, kMaxLanes>;

inline constexpr Lanes kZeroLanes{};

struct Survey;

// Each lane's address. Most instructions need only point at the registers that hold its parts.
struct Addresses {
  Addresses(const LaneAddresses& all) : whole(&all) {}
  // `added` wraps within the low half.
  explicit Addresses(u64 first, const Lanes& lows = kZeroLanes, const Lanes* highs = nullptr, u32 to_low = 0)
      : base(first), low(&lows), high(highs), added(to_low) {}

  u64 operator[](unsigned lane) const {
    if (whole != nullptr) return (*whole)[lane];
    return base + ((high != nullptr ? u64{(*high)[lane]} << 32 : 0) | static_cast<u32>((*low)[lane] + added));
  }

  const LaneAddresses* whole = nullptr;
  u64 base = 0;
  const Lanes* low = nullptr;
  const Lanes* high = nullptr;
  u32 added = 0;
  // Of the lanes and the size that are accessed, if it was needed before.
  const Survey* survey = nullptr;
};

// From the first byte that any lane touches to after the last.
struct Extent {
  u64 first = 0;
  u64 end = 0;

  bool overlaps(Extent other) const { return first < other.end && other.first < end; }
  bool holds(Extent other) const { return first <= other.first && other.end <= end; }
  void include(Extent other) {
    *this = first == end ? other : Extent{std::min(first, other.first), std::max(end, other.end)};
  }
};

// What the addresses of an access have in common. It is found once, so that nobody need visit each lane.
struct Survey {
  enum class Pattern : u8 {
    Uniform,
    // Each lane's bytes follow those of the lane before, and no lane in between is off.
    Consecutive,
    Near,
    // The upper halves of the addresses differ, and nothing else here holds.
    Far,
  };

  // Only `lanes` count, and there must be one.
  void take(const Addresses& addresses, u64 lanes, unsigned bytes);

  // An address is `origin` plus its lane's offset. A lane that is off has the offset of one that is on.
  Lanes offsets;
  u64 origin = 0;
  Extent extent;
  // Its lowest bit is the largest power of two that divides every address, or a smaller one.
  u32 set_bits = 0;
  Pattern pattern = Pattern::Far;
};

// One contiguous piece of memory for each lane. An instruction may make several.
struct Access {
  enum class Space : u8 { Global, Lds, Scratch };

  Space space;
  MemoryOperation::Kind kind;
  // A scalar access has lane 0 alone.
  u64 lanes;
  // In LDS and scratch these are offsets; each lane has a scratch of its own.
  Addresses addresses;
  unsigned bytes;
  // The registers that a load fills or a store empties. None for a load that goes straight to LDS.
  RegisterRange data;
  // A load reaches past the end of an allocation, into bytes that hold junk.
  bool reads_padding = false;
  // Its lanes may be in several allocations.
  bool is_scattered = false;
  // In LDS and scratch its pattern is never Far, and its origin is 0.
  const Survey* survey = nullptr;
  // Where the survey's origin lies on the host, or with 0 each lane's own pointer counts. Not for scratch.
  std::uintptr_t host_origin = 0;
  const LanePointers* pointers = nullptr;

  bool reads() const { return kind != MemoryOperation::Kind::Store; }
  bool writes() const { return kind != MemoryOperation::Kind::Load; }
  u8* content(unsigned lane) const {
    return host_origin != 0 ? std::bit_cast<u8*>(host_origin + survey->offsets[lane]) : (*pointers)[lane];
  }
};

}  // namespace lanediff
