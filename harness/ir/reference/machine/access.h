#pragma once

#include "reference/machine/machine.h"

namespace lanediff::reference {

inline Scope widest_scope(const Op& op) { return op.has(kWithinWorkgroup) ? kWorkgroupScope : kDeviceScope; }

// One operation's way to memory. It checks bounds, alignment and races for each lane.
class Access {
 public:
  struct Place {
    Region* region;
    // It includes the start of the lane's copy of a private object.
    u64 offset;
  };

  Access(Wave& wave, const Op& op, Space space, bool writes)
      : wave_(wave), op_(op), space_(space), writes_(writes) {}

  // The flat address of a lane's pointer. Stops if it is undefined.
  u64 address(const Register& pointer, unsigned lane) {
    if (bit(pointer.troubled(), lane)) check_doubts(pointer.get(lane), lane);
    return pointer.value(lane) + (is_segment(space_) ? window_of(space_) : 0);
  }

  Place locate(u64 address, u64 size, unsigned lane, unsigned log_alignment = 0) {
    if (last_ == nullptr || !last_->holds(address, size) || last_->kind == Region::Kind::Made)
      find(address, size, lane);
    if ((address & low_bits(log_alignment)) != 0) stop_misaligned(lane, log_alignment);
    const u64 offset = address - last_->base;
    if (last_->kind == Region::Kind::Lds) last_->reached = std::max(last_->reached, offset + size);
    return {last_, offset + lane * last_->lane_stride()};
  }

  // Of at most 8 bytes. `lanes` are those that make this very access.
  Scalar load(const Place& place, unsigned size, LaneMask lanes, MemoryMaker::Element element) {
    if (place.region->kind == Region::Kind::Made)
      wave_.machine.memory.make(*place.region, place.offset, size, element);
    if (place.region->is_shared()) note_load(place, size, lanes);
    return place.region->read(place.offset, size);
  }

  void store(const Place& place, unsigned size, LaneMask lanes, const Scalar& value) {
    const bool changes = place.region->write(place.offset, size, value);
    if (place.region->is_shared()) note_store(place, size, lanes, changes);
  }

  // The object that holds what every active lane accesses, with their offsets in it. Null where a lane must
  // be looked at by itself.
  Region* locate_lanes(const Register& pointer, unsigned size, LaneValues& offsets);
  void note_loads(Region& region, const LaneValues& offsets, unsigned size);
  void note_stores(Region& region, const LaneValues& offsets, unsigned size, LaneMask silent);
  // False if the updates may meet anything but their like, so that they must be made one by one.
  bool note_commuting(Region& region, const LaneValues& offsets, unsigned size);

  void note_load(const Place& place, u64 size, LaneMask lanes);
  void note_store(const Place& place, u64 size, LaneMask lanes, bool changes);

 private:
  void find(u64 address, u64 size, unsigned lane);
  void check_doubts(const Scalar& pointer, unsigned lane);
  [[noreturn]] void stop_misaligned(unsigned lane, unsigned log_alignment) const;
  Visit visit(LaneMask lanes) const;
  Viewpoint viewpoint() const;
  bool may_meet(const Region& region, Uses::Kind kind) const;
  // Returns whether the bytes need a history of this access.
  bool note_use(Region& region, bool stores);
  void weigh(const Clash& clash, const Place& place, LaneMask lanes, bool stores);
  unsigned scope_count(const Place& place) const;
  std::pair<const Workgroup*, u64> key_of(const Place& place, unsigned scope) const;

  Wave& wave_;
  const Op& op_;
  Space space_;
  bool writes_;
  Region* last_ = nullptr;
  // For a load and for a store: the last object whose use is noted, and the answer.
  std::array<std::pair<const Region*, bool>, 2> noted_{};
};

// The object that a flat address is in or near, or null. It is never made-up memory.
Region* object_near(Wave& wave, u64 address);

// Calls `visit` for each active lane, in the run's order.
template <class Visitor>
void for_lanes_in_order(const Wave& wave, Visitor visit) {
  const Order order = wave.machine.order;
  for (unsigned i = 0; i < kMaxLanes; ++i) {
    const unsigned lane = order == Order::Forward    ? i
                          : order == Order::Backward ? kMaxLanes - 1 - i
                                                     : (i * 37 + 11) % kMaxLanes;
    if (bit(wave.active, lane)) visit(lane);
  }
}

}  // namespace lanediff::reference
