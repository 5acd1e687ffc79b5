#pragma once

#include "emulator/memory_port.h"

namespace lanediff {

// Moves a vector memory instruction's data, once its addresses are known.
class Transfer {
 public:
  Transfer(MemoryPort& port, Wave& wave, const Instruction& instruction);

  // A run of bytes that each lane moves, and the registers that hold it.
  struct Piece {
    unsigned bytes = 0;
    // Counted from the start of the instruction's result.
    unsigned dword = 0;
    const Lanes* data = nullptr;
    Reg data_register = 0;
  };

  // All that the instruction moves, or one dword of it.
  Piece whole() const;
  Piece dword(unsigned index) const;

  const Subtarget& subtarget() const { return port_.dispatch().subtarget(); }

  void move(Access::Space space, u64 lanes, const Addresses& addresses, const Piece& piece);
  // For lanes that a buffer's range check turned away: loads and atomics get zero.
  void refuse(u64 lanes, const Piece& piece);

 private:
  // Returns false where the lanes need pointers of their own.
  bool move_dwords(const Access& access, const Piece& piece);
  void load_lanes(u64 lanes, const LanePointers& from, const Piece& piece);
  void load_to_lds(u64 lanes, const LanePointers& from, const Piece& piece);
  void store_lanes(u64 lanes, const LanePointers& to, const Piece& piece) const;
  void update_lanes(Access::Space space, u64 lanes, const LanePointers& at, const Piece& piece);
  u32 load_narrow(const u8* from) const;

  MemoryPort& port_;
  Wave& wave_;
  const Instruction& instruction_;
  const MemoryOperation& operation_;
};

// The order in which lanes write, which matters where they share an address.
template <class Visit>
void in_lane_order(u64 lanes, const Disturbance& disturbance, Visit visit) {
  if (!disturbance.reverses_lanes) return for_each_lane(lanes, visit);
  for (unsigned lane = kMaxLanes; lane-- > 0;) {
    if (bit(lanes, lane)) visit(lane);
  }
}

// Applies an atomic to host memory that other threads may be using, and returns the old value.
u64 update_atomically(u8* at, const MemoryOperation& operation, u64 data, u64 second_data,
                      u32 mode = mode::kLikeHost);

}  // namespace lanediff
