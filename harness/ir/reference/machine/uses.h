#pragma once

// How each wave has last used one object as a whole. Most loads are ordered against every store to their
// object, and most atomics meet only their like, so that their bytes need no history. Where that turns out to
// be untrue, the launch starts again and follows that object in full.

#include "reference/machine/code.h"
#include "reference/machine/ordering.h"

namespace lanediff::reference {

class Uses {
 public:
  enum Kind : u8 {
    // A plain load that no history has.
    UnrecordedLoad,
    Store,
    // An update whose result is dropped, and whose order among its like does not matter.
    Commuting,
    // All but those.
    NotCommuting,
    kKinds,
  };

  // Only in LDS are the waves few enough to be told apart.
  explicit Uses(bool is_lds) : epochs_(is_lds ? kKinds : 0) {}

  void note(Kind kind, const Ordering& wave) {
    seen_[kind] = true;
    if (!epochs_.empty()) epochs_[kind][wave.wave - wave.first_wave] = wave.epoch;
  }

  // Whether some such use may not be ordered before what the wave does now.
  bool may_meet(Kind kind, const Ordering& wave, u32 waves_per_workgroup) const {
    if (!seen_[kind] || epochs_.empty()) return seen_[kind];
    for (u32 i = 0; i < waves_per_workgroup; ++i) {
      const u32 epoch = epochs_[kind][i];
      const u32 other = wave.first_wave + i;
      if (epoch != 0 && (other == wave.wave ? epoch == wave.epoch : !wave.known.lax.covers(other, epoch)))
        return true;
    }
    return false;
  }

  // These two are for global memory. Whether some use of the other's is in no history, and may clash with
  // these.
  bool may_hide_meeting(const Uses& other) const {
    return (seen_[Store] && other.seen_[UnrecordedLoad]) || (seen_[NotCommuting] && other.seen_[Commuting]);
  }
  void include(const Uses& other) {
    for (unsigned kind = 0; kind < kKinds; ++kind) seen_[kind] |= other.seen_[kind];
  }

  // The first that commuted.
  const Op* commuting = nullptr;

 private:
  std::array<bool, kKinds> seen_{};
  std::vector<std::array<u32, 32>> epochs_;
};

// Thrown to start again.
struct NeedsHistory {
  u64 object;
};

// The objects that a run follows in full, by their addresses.
struct FollowedObjects {
  bool has(u64 object) const { return all || std::ranges::count(some, object) != 0; }

  bool all = false;
  std::vector<u64> some;
};

}  // namespace lanediff::reference
