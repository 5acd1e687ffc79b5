#pragma once

// What s_waitcnt guarantees (Vega 7nm, sections 4.4, 7.3 and 9.2.2).

#include <array>
#include <string>

#include "isa/instruction.h"

namespace lanediff {

// expcnt counts exports and GDS accesses alone, neither of which the emulator runs.
enum Counter : u8 { kVmCount, kLgkmCount, kCounterCount };

using Counts = std::array<u32, kCounterCount>;

// The most that each counter holds. A wave stalls rather than go past it.
constexpr Counts kCounterLimits{63, 15};

// What one memory instruction still has to be waited for on each counter.
struct Ticket {
  enum class Order : u8 {
    Done,
    // It returns before every later one of its kind, so a count that those explain is enough.
    InOrder,
    // Only a count of zero shows that it has returned.
    AnyOrder,
  };

  std::array<Order, kCounterCount> order{};
  // How many in-order instructions had been issued, itself included.
  Counts place{};

  bool is_done() const { return order[kVmCount] == Order::Done && order[kLgkmCount] == Order::Done; }
  // Whether `later` is sure to return after this.
  bool returns_before(const Ticket& later) const;
};

class WaitCounters {
 public:
  // In tgsplit mode a workgroup has no LDS that a flat instruction could reach.
  explicit WaitCounters(bool flat_reaches_lds = true) : flat_reaches_lds_(flat_reaches_lds) {}

  // The ticket that the instruction would get.
  Ticket ticket_for(const Instruction& instruction) const;
  // Returns true if a counter may be full, so that the oldest instructions must have returned.
  bool issue(const Ticket& ticket);
  void wait(const Counts& counts);
  // Marks what the ticket no longer waits for, once the counters are known to be at most `counts`.
  void settle(Ticket& ticket, const Counts& counts) const;
  // The weakest s_waitcnt that completes it.
  std::string wait_for(const Ticket& ticket) const;

 private:
  bool flat_reaches_lds_;
  Counts issued_{};
  // At most this many in-order instructions are in flight.
  Counts in_flight_{};
};

Counts counts_of(const Instruction& waitcnt);

}  // namespace lanediff
