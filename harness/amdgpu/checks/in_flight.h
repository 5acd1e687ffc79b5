#pragma once

// The memory instructions of one wave that hardware may not have finished.

#include "checks/wait_counters.h"
#include "emulator/access.h"

namespace lanediff::waits {

struct Load {
  PendingAccess pending;
  const Instruction* instruction;
  RegisterRange result;
  u64 lanes;
};

struct LdsStore {
  PendingAccess pending;
  const Instruction* instruction;
  u64 lanes;
  unsigned bytes;
  Extent extent;
  // Where its wave keeps its addresses, so that it is cheap to move.
  unsigned slot = 0;

  // The lanes of `access` that touch these bytes.
  u64 overlap(const Lanes& addresses, const Access& access) const {
    if (!extent.overlaps(access.survey->extent)) return 0;
    u64 touching = 0;
    for (const unsigned theirs : LanesOf(access.lanes)) {
      const auto first = static_cast<u32>(access.addresses[theirs]);
      u32 touches = 0;
      for_each_lane(lanes, [&](unsigned ours) {
        touches |= first + access.bytes - 1 - addresses[ours] < access.bytes + bytes - 1;
      });
      touching |= u64{touches} << theirs;
    }
    return touching;
  }
};

// The stores of DS instructions. They complete in order, so that only the oldest need be looked at.
class DsStores {
 public:
  bool empty() const { return first_ == end_; }
  void clear() { first_ = end_; }
  void add(const LdsStore& store, const Lanes& addresses) {
    entries_.resize(kCapacity);
    Entry& entry = entries_[end_++ % kCapacity];
    entry.addresses = addresses;
    entry.store = store;
    entry.issued = issued_;
  }
  void wait(u8 count) {
    while (!empty() && issued_ - entries_[first_ % kCapacity].issued >= count) ++first_;
  }
  void grow_older(const PendingAccess& later, u8 limit) {
    issued_ += later.order[kLgkmCount] == PendingAccess::Order::InOrder;
    wait(limit);
  }
  void for_each(const auto& visit) const {
    for (u32 i = first_; i != end_; ++i) {
      auto [addresses, store, issued] = entries_[i % kCapacity];
      store.pending.age[kLgkmCount] = issued_ - issued;
      visit(store, addresses);
    }
  }

 private:
  // An instruction may make two, and no counter goes past 63.
  static constexpr u32 kCapacity = 128;

  struct Entry {
    Lanes addresses;
    LdsStore store;
    u32 issued;
  };

  std::vector<Entry> entries_;
  u32 first_ = 0;
  u32 end_ = 0;
  u32 issued_ = 0;
};

struct InFlight {
  std::vector<Load> loads;
  // At least that of the loads' results.
  u64 footprint = 0;
  DsStores ds_stores;
  // All others.
  std::vector<LdsStore> lds_stores;
  std::vector<Lanes> addresses;
  // Of the instruction that is running.
  PendingAccess pending;
};

}  // namespace lanediff::waits
