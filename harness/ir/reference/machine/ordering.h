#pragma once

// What happens before what, between waves.

#include <array>
#include <memory>
#include <vector>

#include "support/bytes.h"

namespace lanediff::reference {

// For each of some waves, the last of its epochs that is known to be over.
class Knowledge {
 public:
  bool covers(u32 wave, u32 epoch) const {
    return (wave - first_near_ < kNearWaves && near_[wave - first_near_] >= epoch) ||
           (!pages_.empty() && pages_cover(wave, epoch));
  }
  // `first` is the first wave of its workgroup.
  void add(u32 first, u32 wave, u32 epoch);
  void join(const Knowledge& other);
  void clear() { *this = {}; }
  bool is_empty() const { return first_near_ == 0; }

 private:
  // Barriers concern only one workgroup, whose waves need no page.
  static constexpr u32 kNearWaves = 32;
  using Near = std::array<u32, kNearWaves>;

  // A counter passes on what all before have known, so copies share the pages that they agree on.
  static constexpr u32 kPageWaves = 128;
  using Page = std::array<u32, kPageWaves>;

  bool pages_cover(u32 wave, u32 epoch) const;
  void add_near(u32 first, const Near& epochs);

  u32 first_near_ = 0;
  Near near_{};
  // By number.
  std::vector<std::pair<u32, std::shared_ptr<const Page>>> pages_;
};

struct Known {
  // What keeps two accesses from being a data race. It allows for habits that work in LDS: a barrier with no
  // acquire after it, and a wait in place of a release.
  Knowledge lax;
  // What the memory model promises of global memory.
  Knowledge strict;

  void join(const Known& other) {
    lax.join(other.lax);
    strict.join(other.strict);
  }
};

// System scope is the device's, since the host takes no part in a launch.
enum Scope : u8 { kWorkgroupScope, kDeviceScope, kScopeCount };

// One wave's view. A barrier or an atomic only carries what a release fence before it has offered. What an
// atomic carries is received, until an acquire fence takes it in. All four need a scope that has both waves.
struct Ordering {
  // Unique in the launch, and not 0. Those of a workgroup follow each other.
  u32 wave = 0;
  u32 first_wave = 0;
  // Each fence starts a new one, which also orders the wave's own lanes.
  u32 epoch = 1;
  Known known;
  std::array<Known, kScopeCount> offered;
  std::array<Known, kScopeCount> received;

  void release(Scope widest, bool orders_global);
  void acquire(Scope widest, bool orders_global);
};

}  // namespace lanediff::reference
