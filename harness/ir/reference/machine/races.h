#pragma once

#include "case/sharing.h"
#include "reference/machine/code.h"
#include "reference/machine/ordering.h"
#include "reference/machine/zeroed.h"

namespace lanediff::reference {

// One access to shared memory.
struct Visit {
  enum Manner : u8 { Plain, Volatile, Atomic };
  // Stands for the lane where several do the same.
  static constexpr u8 kManyLanes = 255;

  u32 wave;
  u32 epoch : 29;
  bool updates : 1;
  // Whether its scope has the other waves of the workgroup, and those of the device.
  bool reaches_workgroup : 1;
  bool reaches_device : 1;
  Site site : 21;
  u32 lane : 8;
  Manner manner : 2;
  // A store that no load can tell from its absence.
  bool is_silent : 1;
};

struct Clash {
  // The order of volatile or atomic accesses may matter.
  bool is_contended = false;
  // The contention is between lanes of one store instruction.
  bool is_with_itself = false;
  // The earlier side of a data race.
  const Visit* race = nullptr;
  bool is_with_store = false;
};

// What the wave that makes an access knows of the others.
struct Viewpoint {
  const Known& known;
  u32 first_wave;
  u32 waves_per_workgroup;
};

// The last store and two of the last loads of each piece of an object.
class History {
 public:
  explicit History(u64 size) : size_(size) {}

  Clash load(u64 offset, u64 bytes, const Visit& visit, const Viewpoint& from);
  // `visit.is_silent` says that it left the bytes as they were.
  Clash store(u64 offset, u64 bytes, const Visit& visit, const Viewpoint& from);
  // Stops at the first race, and leaves `visit` with that lane. `silent` has the lanes that changed nothing.
  Clash load_lanes(const LaneValues& offsets, LaneMask lanes, u64 bytes, Visit& visit, const Viewpoint& from);
  Clash store_lanes(const LaneValues& offsets, LaneMask lanes, LaneMask silent, u64 bytes, Visit& visit,
                    const Viewpoint& from);
  // For updates that meet only their like. Returns whether any two are unordered.
  bool update_lanes(const LaneValues& offsets, LaneMask lanes, u64 bytes, Visit visit, const Viewpoint& from);
  // Whether atomics of a dword or more are all that has touched this byte.
  bool has_only_atomics(u64 offset) const { return pieces_ && !pieces_[offset >> shift_].has_other_access; }
  // The wave that last stored this byte, or 0.
  u32 last_storer(u64 offset) const { return pieces_ ? pieces_[offset >> shift_].store.wave : 0; }
  // Whether one of the two stores a byte that the other touches.
  bool meets(const History& other) const;
  // Adds the history of later workgroups that it does not meet, and tells of each run of bytes that they
  // stored.
  void take_over(const History& later, const std::function<void(u64 offset, u64 bytes)>& stored);
  // Nothing where waves share no byte.
  std::vector<Sharing> sharing() const;

 private:
  struct Piece {
    Visit store;
    std::array<Visit, 2> loads;
    Sharing sharing;
    // The last access was an update that fences order after the other waves' accesses.
    bool is_collected;
    bool has_other_access;
  };

  std::span<Piece> pieces(u64 offset, u64 bytes);
  void refine(unsigned shift);
  void meet(Sharing& sharing, const Visit& earlier, const Visit& later, const Viewpoint& from);

  u64 size_;
  // Pieces are as large as the accesses so far allow.
  unsigned shift_ = 0;
  Zeroed<Piece> pieces_;
  bool is_shared_ = false;
};

}  // namespace lanediff::reference
