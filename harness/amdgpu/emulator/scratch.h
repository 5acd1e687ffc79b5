#pragma once

#include <memory>

#include "emulator/junk.h"
#include "isa/registers.h"

namespace lanediff {

// One wave's private memory. As on hardware, the lanes take turns by dwords, so a spill moves one row. It is
// filled with junk only as far as it is used, so a large stack costs nothing until then.
class Scratch {
 public:
  explicit Scratch(u32 bytes_per_lane);

  u32 size() const { return size_; }
  void reset(const Junk& junk, u64 place);
  // Makes the bytes below `end` ready in every lane.
  void prepare(u32 end) {
    if (end > prepared_) extend(end);
  }
  Lanes* rows() { return rows_.get(); }
  u8& byte(unsigned lane, u32 offset) { return reinterpret_cast<u8*>(&rows_[offset / 4][lane])[offset % 4]; }
  void append_to(Bytes& state) const;

 private:
  void extend(u32 end);

  u32 size_;
  u32 prepared_ = 0;
  Junk junk_;
  u64 place_ = 0;
  std::unique_ptr<Lanes[]> rows_;
};

}  // namespace lanediff
