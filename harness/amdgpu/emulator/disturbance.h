#pragma once

#include <optional>
#include <span>
#include <vector>

#include "emulator/fault.h"
#include "emulator/junk.h"

namespace lanediff {

enum class WaveOrder : u8 {
  Forward,
  Reverse,
  // The next wave has its turn after every instruction that may reach LDS.
  Interleaved,
};

// A page fault under XNACK: each time a wave has run the memory instructions from `first` to `last`, it runs
// them again.
struct Restart {
  u64 first = 0;
  u64 last = 0;
  unsigned length = 1;

  auto operator<=>(const Restart&) const = default;
};

// One access to global memory that takes effect out of its turn: it finds these bytes, or a write
// leaves them so.
struct Reordering {
  struct Byte {
    u64 address;
    u8 value;
  };

  Site site;
  std::vector<Byte> bytes;
  bool is_of_write = false;
  // The wave's later loads find them too, while they hit this cache and nothing invalidates it.
  u8 stale_cache = 0;
  // Or whatever the wave does, since the store stays in another L2.
  bool is_lasting = false;
};

// What hardware leaves to chance, and a correct kernel does not notice.
struct Disturbance {
  Junk junk;
  WaveOrder wave_order = WaveOrder::Forward;
  // With a barrier in two halves, the next wave has its turn after the signal, and not only at the wait.
  bool yields_at_signal = false;
  bool reverses_workgroups = false;
  // The order in which the lanes of one instruction apply their atomics.
  bool reverses_lanes = false;
  std::optional<Restart> restart;
  // With a seed, each inexact float result is rounded up or down at random, and an exact one stays. Seeds
  // that differ only in their lowest bit make opposite choices.
  std::optional<u64> rounding_seed;
  // Each fused multiply-add rounds its product, as a build without contraction would.
  bool unfuses = false;
  // Only for a run on one thread.
  std::span<const Reordering> reorderings;
};

}  // namespace lanediff
