#pragma once

#include <vector>

#include "support/bytes.h"

namespace lanediff {

// Which observers a wave tells of its blocks, as a bit for each. Calling all of them for every block would
// cost more than running it.
class ObserverMask {
 public:
  static constexpr unsigned kMostObservers = 32;

  void reset() {
    idle_ = 0;
    sated_.clear();
  }

  void set_idle(u32 observer, bool is_idle) { idle_ = is_idle ? idle_ | observer : idle_ & ~observer; }

  // One observer at a time can be spared a block. Another goes on hearing of it.
  void spare(u32 observer, u32 block, u64 lanes) {
    if (block >= sated_.size()) sated_.resize(block + 1);
    Sated& sated = sated_[block];
    if (sated.observer == 0) sated.observer = observer;
    if (sated.observer == observer) sated.lanes |= lanes;
  }

  void spare_nobody() { sated_.clear(); }

  u32 deaf_to(u32 block, u64 exec, bool ends_in_memory) const {
    const bool is_known = block < sated_.size() && (exec & ~sated_[block].lanes) == 0;
    return (ends_in_memory ? 0 : idle_) | (is_known ? sated_[block].observer : 0);
  }

 private:
  struct Sated {
    u64 lanes = 0;
    u32 observer = 0;
  };

  u32 idle_ = 0;
  std::vector<Sated> sated_;
};

}  // namespace lanediff
