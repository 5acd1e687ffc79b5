#pragma once

// What s_waitcnt guarantees (Vega 7nm, sections 4.4, 7.3 and 9.2.2; RDNA3, sections 5.6 and 11.1.1).

#include <algorithm>
#include <array>
#include <string>

#include "emulator/dispatch.h"

namespace lanediff {

// expcnt counts exports and GDS accesses alone, neither of which the emulator runs.
enum Counter : u8 { kVmCount, kLgkmCount, kVsCount, kCounterCount };

using Counts = std::array<u32, kCounterCount>;

// How one family counts.
struct CounterRules {
  // The most that each counter holds. A wave stalls rather than go past it.
  Counts limits;
  // From the operand of s_waitcnt.
  Counts (*unpack)(u32 simm16);
  // It counts vector stores, and atomics that return nothing.
  Counter stores = kVmCount;
  // A flat instruction keeps its place on each of its two counters.
  bool keeps_flat_in_order = false;
  // A load disturbs even the lanes of its result that were off.
  bool loads_hold_all_lanes = false;

  // `added` is the value of the wait's register, if it has one.
  Counts counts_of(const Instruction& wait, u32 added = 0) const;
};

const CounterRules& counter_rules(Family family);

// In tgsplit mode a workgroup is spread over compute units, and has no LDS.
bool splits_workgroups(const Dispatch& dispatch);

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

  bool is_done() const {
    return order[kVmCount] == Order::Done && order[kLgkmCount] == Order::Done &&
           order[kVsCount] == Order::Done;
  }
  // Whether `later` is sure to fill its registers after this.
  bool returns_before(const Ticket& later) const;
};

class WaitCounters {
 public:
  explicit WaitCounters(const Dispatch& dispatch);

  // The ticket that the instruction would get.
  Ticket ticket_for(const Instruction& instruction) const;
  // Returns true if a counter may be full, so that the oldest instructions must have returned.
  bool issue(const Ticket& ticket);
  void wait(const Counts& counts) {
    for (unsigned counter = 0; counter < kCounterCount; ++counter)
      in_flight_[counter] = std::min(in_flight_[counter], counts[counter]);
  }
  // Marks what the ticket no longer waits for, once the counters are known to be at most `counts`.
  void settle(Ticket& ticket, const Counts& counts) const {
    for (unsigned counter = 0; counter < kCounterCount; ++counter) {
      if (ticket.order[counter] != Ticket::Order::Done && surely_later(ticket, counter) >= counts[counter])
        ticket.order[counter] = Ticket::Order::Done;
    }
  }
  // The weakest wait that completes it.
  std::string wait_for(const Ticket& ticket) const;

 private:
  u32 surely_later(const Ticket& ticket, unsigned counter) const {
    return ticket.order[counter] == Ticket::Order::InOrder ? issued_[counter] - ticket.place[counter] : 0;
  }

  const CounterRules* rules_;
  bool flat_reaches_lds_;
  Counts issued_{};
  // At most this many in-order instructions are in flight.
  Counts in_flight_{};
};

}  // namespace lanediff
