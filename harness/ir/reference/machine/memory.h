#pragma once

#include <map>
#include <unordered_map>

#include "case/pointers.h"
#include "reference/machine/addresses.h"
#include "reference/machine/region.h"

namespace lanediff::reference {

// All memory that the workgroups share.
class GlobalMemory {
 public:
  // Throws InputError for a variable of the launch that the module lacks.
  GlobalMemory(const Program& program, const Launch& launch, MemoryMaker* maker);

  Region& add_constant(std::string name, u64 address, u64 size);
  // The object that holds the address, or else the nearest, or null. It is never made-up memory.
  Region* near(u64 address);
  // The object that holds all these bytes, or null.
  Region* find(u64 address, u64 size);
  // Null where no memory has been made up.
  const Region* made_page(u64 address) const;
  // Gives made-up bytes a value, if they have none yet.
  void make(Region& page, u64 offset, unsigned size, MemoryMaker::Element element);
  // Adds what later workgroups did to a memory of their own. Returns false, having changed nothing, if they
  // may have met those that ran here.
  bool take_over(const GlobalMemory& later);
  bool is_made_up() const { return maker_ != nullptr; }
  // In the launch's order.
  const std::vector<Region*>& buffers() const { return buffers_; }
  void move_variable_pointers(const Launch& launch, Towards towards, std::span<u8> bytes,
                              std::span<const u64> offsets) const;

  // Made-up memory comes in pages of this size, and an access must lie in one.
  static constexpr u64 kPageBytes = 4096;

 private:
  Region& add(Region region);
  Region& add_variable(size_t index);
  Region& add_launch_variable(const Buffer& buffer);

  const Program& program_;
  MemoryMaker* maker_;
  // By address.
  std::map<u64, Region> regions_;
  std::unordered_map<u64, Region> pages_;
  std::vector<Region*> buffers_;
};

}  // namespace lanediff::reference
