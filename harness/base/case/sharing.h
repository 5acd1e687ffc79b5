#pragma once

#include <map>
#include <set>
#include <vector>

#include "support/bytes.h"

namespace lanediff {

// How the IR has waves share one byte of global memory. A byte has the last of these that applies to it.
enum class Sharing : u8 {
  None,
  // Fences of a wide enough scope order each access after the other waves' writes.
  Ordered,
  // As the next, but fences order the last atomic after the others, as when it collects their sum.
  Collected,
  // Only read-modify-write atomics meet with nothing to order them.
  Updated,
  // Atomic or volatile loads and stores meet so too, as at a flag.
  Polled,
  // A plain access does, or an atomic whose scope leaves out the other wave.
  Unordered,
};

// A work-item's first write to one place, and its next read of another, which `seq_cst` orders. Only atomics
// use either.
struct SequentialPair {
  struct Place {
    size_t buffer = 0;
    u64 offset = 0;

    auto operator<=>(const Place&) const = default;
  };

  unsigned lane = 0;
  Place write;
  Place read;
  bool has_device_scope = false;
  // The read is part of a read-modify-write, which code may start with a plain load.
  bool updates = false;

  auto operator<=>(const SequentialPair&) const = default;
};

// What the IR of a launch orders.
struct SourceOrder {
  // For each buffer, nothing, or an entry for each byte.
  std::vector<std::vector<Sharing>> bytes;
  // By workgroup and wave.
  std::map<std::pair<u64, unsigned>, std::set<SequentialPair>> sequential;
};

}  // namespace lanediff
