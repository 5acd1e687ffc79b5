#include "emulator/scratch.h"

#include "emulator/address_map.h"

namespace lanediff {

Scratch::Scratch(u32 bytes_per_lane)
    : size_(bytes_per_lane),
      rows_(std::make_unique_for_overwrite<Lanes[]>(align_up(bytes_per_lane, kLoadPadding) / 4)) {}

void Scratch::reset(const Junk& junk, u64 place) {
  junk_ = junk;
  place_ = place;
  prepared_ = 0;
}

void Scratch::extend(u32 end) {
  for (; prepared_ < end; prepared_ += kLoadPadding)
    junk_.fill(&rows_[prepared_ / 4], kLoadPadding * kMaxLanes, (place_ << 24) + prepared_);
}

void Scratch::append_to(Bytes& state) const {
  const auto* first = reinterpret_cast<const u8*>(rows_.get());
  state.insert(state.end(), first, first + size_t{prepared_} * kMaxLanes);
}

}  // namespace lanediff
