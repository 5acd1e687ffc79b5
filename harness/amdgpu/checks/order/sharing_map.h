#pragma once

// Finds, during a launch's first run, where its waves meet in global memory. Most launches share nothing, and
// need no second run to follow the order of their accesses.

#include <deque>
#include <mutex>

#include "emulator/dispatch.h"
#include "emulator/observer.h"

namespace lanediff::order {

// Safe to share between threads. The order of the accesses does not matter to it.
class SharingMap {
 public:
  static constexpr u64 kPageBytes = 4096;

  explicit SharingMap(const Dispatch& dispatch);

  std::unique_ptr<Observer> make_observer();
  // For a run with no other observers.
  MakeObservers recorders();

  struct Pages {
    // By page number. Those that waves use only for atomics are among them, since atomics carry order.
    std::vector<u64> shared;
    // Some access is to part of a dword.
    bool has_narrow_access = false;
    // Waves may only seem to meet, which a run after refine() would show.
    bool is_rough = false;
  };
  // After the run. No pages where waves hand each other nothing, or, without `atomics_count`, only atomics.
  Pages shared_pages(bool atomics_count = false);
  // Makes ready for another run, which marks every load, and single bytes where they are used.
  void refine();

 private:
  class Recorder;

  // Contiguous bytes that one wave uses in one way.
  struct Span {
    u64 address;
    u32 bytes;
    u32 mark;
  };

  struct Page {
    std::atomic_flag is_busy;
    // Pieces are as large as the accesses so far allow.
    u8 log_piece_bytes = 12;
    // For each piece, how it is used, and by which wave or by many.
    std::vector<u32> marks;
  };

  // A buffer, or the device variables. Loads are marked only once it has been written, as most never are.
  struct Region {
    Region(u64 first, u64 bytes);

    u64 address;
    u64 size;
    unsigned log_marked_bytes = 2;
    std::atomic<bool> is_written{false};
    std::atomic<bool> has_lost_loads{false};
    std::atomic<bool> has_narrow_access{false};
    std::once_flag makes_pages;
    std::vector<Page> pages;
    std::vector<Span> early_loads;
  };

  std::optional<size_t> region_at(u64 address) const;
  static void mark(Region& region, Span span);
  // Locks it, with pieces that are no larger than `alignment` allows.
  static Page& open_page(Region& region, u64 address, u64 alignment);

  const Dispatch& dispatch_;
  // By address.
  std::deque<Region> regions_;
  std::mutex early_loads_mutex_;
};

}  // namespace lanediff::order
