#include "reference/machine/sequential_order.h"

namespace lanediff::reference {
namespace {

// Code lacks a wait for all lanes and trips alike, so a wave's first writes show it.
constexpr size_t kMostWrites = 256;
constexpr size_t kMostPassed = 8;

}  // namespace

void SequentialOrder::note_write(const Op& op, Place place, LaneMask lanes) {
  if (written_.size() < kMostWrites && written_.insert(place.region->base + place.offset).second &&
      !op.has(kWithinWave | kMayBecomeLoad | kOwnPolicy))
    writes_.push_back({place, lanes, &op});
}

void SequentialOrder::note_read(const Op& op, Place place, LaneMask lanes) {
  for (Write& write : writes_) {
    if ((write.lanes & lanes) == 0 || write.place == place || std::ranges::count(write.passed, place) != 0)
      continue;
    const bool are_sequential = write.op->has(kSequential) && op.has(kSequential);
    if ((are_sequential || write.fence != nullptr) && !op.has(kWithinWave | kOwnPolicy)) {
      const u32 flags = write.op->flags | op.flags | (are_sequential ? 0 : write.fence->flags);
      pairs.push_back({first_lane(write.lanes & lanes), write.place, place, (flags & kWithinWorkgroup) == 0,
                       op.has(kUpdates)});
      write.lanes &= ~lanes;
    } else {
      write.passed.push_back(place);
      if (write.passed.size() > kMostPassed) write.lanes = 0;
    }
  }
  std::erase_if(writes_, [](const Write& write) { return write.lanes == 0; });
}

void SequentialOrder::note_fence(const Op& op, LaneMask lanes) {
  for (Write& write : writes_) {
    if ((write.lanes & ~lanes) == 0 && (write.fence == nullptr || !op.has(kWithinWorkgroup)))
      write.fence = &op;
  }
}

}  // namespace lanediff::reference
