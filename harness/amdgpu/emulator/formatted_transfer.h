#pragma once

#include <optional>

#include "emulator/buffer_format.h"
#include "emulator/memory_port.h"

namespace lanediff {

// Moves and converts the data of a formatted buffer instruction, once its addresses are known (Vega 7nm,
// section 8.1.4). Throws Unsupported.
class FormattedTransfer {
 public:
  FormattedTransfer(MemoryPort& port, Wave& wave, const Instruction& instruction);

  // Of one element in memory. None for an unbound resource.
  unsigned bytes() const { return format_ ? format_->bytes() : 0; }
  // Active lanes outside `in_range` load zeros and store nothing.
  void move(Access::Space space, u64 in_range, const LaneAddresses& addresses);

 private:
  void load_lanes(u64 in_range, const LanePointers& from, Lanes* result) const;
  void store_lanes(u64 in_range, const LanePointers& to) const;
  u32 selected(const BufferFormat::Element& element, unsigned channel) const;
  unsigned channels() const { return operation_.bytes * 8 / operation_.element_bits; }
  // Where a channel lies among the registers' items.
  unsigned item_of(unsigned channel) const {
    return operation_.is_unpacked ? 2 * channel : channel + (operation_.half == MemoryOperation::Half::High);
  }

  MemoryPort& port_;
  Wave& wave_;
  const Instruction& instruction_;
  const MemoryOperation& operation_;
  std::optional<BufferFormat> format_;
  // For each channel, by the codes of a resource's DST_SEL.
  std::array<unsigned, 4> selects_{};
};

// The dword of LDS that each lane of a buffer instruction loads to or stores from (Vega 7nm, section 8.1.9).
LaneAddresses lds_slots(const Wave& wave, const Instruction& instruction);

}  // namespace lanediff
