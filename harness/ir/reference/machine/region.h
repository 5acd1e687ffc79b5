#pragma once

#include <string>

#include "reference/machine/races.h"
#include "reference/machine/uses.h"

namespace lanediff::reference {

// One object in memory: its bytes, and the doubts about each.
class Region {
 public:
  enum class Kind : u8 { Buffer, Made, Variable, Constant, Lds, Private };

  // Marks a byte of made-up memory that has no value yet.
  static constexpr Doubts kFresh = 128;

  // A private object has a copy for each lane, one after the other.
  Region(Kind object_kind, std::string object_name, u64 address, u64 bytes, Doubts first = 0);

  Kind kind;
  std::string name;
  // As a flat address.
  u64 base;
  u64 size;
  // The end of the furthest access.
  u64 reached = 0;
  History history;
  Uses uses;

  u64 lane_stride() const { return kind == Kind::Private ? size : 0; }
  bool is_shared() const { return kind != Kind::Private && kind != Kind::Constant; }
  bool is_output() const { return kind == Kind::Buffer || kind == Kind::Made; }
  bool holds(u64 address, u64 bytes) const { return bytes <= size && address - base <= size - bytes; }
  u8* data() const { return &bytes_[0]; }
  bool has_had_doubts() const { return has_had_doubts_; }
  Doubts doubts_at(u64 offset) const { return doubts_[offset]; }

  // `bytes` is at most 8.
  Scalar read(u64 offset, unsigned bytes) const {
    const u64 mask = low_bits(8 * bytes);
    const u64 bits = load<u64>(&bytes_[offset]) & mask;
    return (load<u64>(&doubts_[offset]) & mask) == 0 ? Scalar{bits} : read_doubtful(offset, bytes, bits);
  }

  // Returns whether that changed anything.
  bool write(u64 offset, unsigned bytes, const Scalar& value) {
    const u64 mask = low_bits(8 * bytes);
    const u64 old_bits = load<u64>(&bytes_[offset]);
    const u64 old_doubts = load<u64>(&doubts_[offset]);
    store(&bytes_[offset], (old_bits & ~mask) | value.bits);
    store(&doubts_[offset], old_doubts & ~mask);
    if (value.doubts != 0) write_doubts(offset, bytes, value);
    return (old_bits & mask) != value.bits || load<u64>(&doubts_[offset]) != old_doubts;
  }

  // `bytes` is 1, 2, 4 or 8.
  void read_lanes(const LaneValues& offsets, LaneMask lanes, unsigned bytes, Register& result) const;
  // Returns the lanes that changed nothing.
  LaneMask write_lanes(const LaneValues& offsets, LaneMask lanes, unsigned bytes, const Register& value);

  // Copies bytes with their doubts, and returns whether that changed anything.
  bool copy(u64 offset, const Region& from, u64 from_offset, u64 bytes);
  // Puts all bits of these bytes in doubt, or with 0 none.
  void mark(u64 offset, u64 bytes, Doubts doubts);
  // Makes a private object new, and keeps its memory if it can.
  void renew(u64 bytes);
  // The approximate float that starts here, if one does.
  std::optional<Scalar> approximation_at(u64 offset) const;

 private:
  // Marks a byte with a Detail. With none, all its bits are in doubt.
  static constexpr Doubts kDetailed = 64;

  struct Detail {
    u8 unknown;
    // For a byte of an approximate float: which it is, and the upper half of the error.
    Format format;
    u8 position;
    bool is_plain_product;
    u32 error;
  };

  // Rounded up.
  static u32 upper_half_of(double error) { return (std::bit_cast<u64>(error) + low_bits(32)) >> 32; }
  template <class T>
  void read_as(const LaneValues& offsets, LaneMask lanes, Register& result) const;
  template <class T>
  LaneMask write_as(const LaneValues& offsets, LaneMask lanes, const Register& value);
  Scalar read_doubtful(u64 offset, unsigned bytes, u64 bits) const;
  void write_doubts(u64 offset, unsigned bytes, const Scalar& value);
  void allocate(u64 bytes);
  Detail& detail(u64 offset);

  u64 capacity_ = 0;
  bool has_had_doubts_ = false;
  Zeroed<u8> bytes_;
  Zeroed<Doubts> doubts_;
  Zeroed<Detail> details_;
};

}  // namespace lanediff::reference
