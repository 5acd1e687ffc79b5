#include "checks/wait_counters.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanediff {

using Order = Ticket::Order;

bool Ticket::returns_before(const Ticket& later) const {
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (order[counter] == Order::Done) continue;
    if (order[counter] != Order::InOrder || later.order[counter] != Order::InOrder) return false;
  }
  return true;
}

Ticket WaitCounters::ticket_for(const Instruction& instruction) const {
  Ticket ticket{.place = {issued_[kVmCount] + 1, issued_[kLgkmCount] + 1}};
  // Nothing says that a cache operation counts, so no wait may rely on one.
  if (instruction.opcode->memory.kind == MemoryOperation::Kind::None && !instruction.result) return ticket;
  if (instruction.format == Format::Smem) {
    ticket.order[kLgkmCount] = Order::AnyOrder;
  } else if (instruction.format == Format::Ds) {
    ticket.order[kLgkmCount] = Order::InOrder;
  } else if (instruction.format == Format::Flat && flat_reaches_lds_) {
    ticket.order = {Order::AnyOrder, Order::AnyOrder};
  } else {
    ticket.order[kVmCount] = Order::InOrder;
  }
  return ticket;
}

bool WaitCounters::issue(const Ticket& ticket) {
  bool is_full = false;
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (ticket.order[counter] != Order::InOrder) continue;
    ++issued_[counter];
    is_full |= ++in_flight_[counter] > kCounterLimits[counter];
  }
  return is_full;
}

void WaitCounters::wait(const Counts& counts) {
  for (unsigned counter = 0; counter < kCounterCount; ++counter)
    in_flight_[counter] = std::min(in_flight_[counter], counts[counter]);
}

void WaitCounters::settle(Ticket& ticket, const Counts& counts) const {
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    const u32 surely_later =
        ticket.order[counter] == Order::InOrder ? issued_[counter] - ticket.place[counter] : 0;
    if (surely_later >= counts[counter]) ticket.order[counter] = Order::Done;
  }
}

std::string WaitCounters::wait_for(const Ticket& ticket) const {
  std::string text = "s_waitcnt";
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (ticket.order[counter] == Order::Done) continue;
    text +=
        fmt::format(" {}({})", counter == kVmCount ? "vmcnt" : "lgkmcnt",
                    ticket.order[counter] == Order::InOrder ? issued_[counter] - ticket.place[counter] : 0);
  }
  return text;
}

Counts counts_of(const Instruction& waitcnt) {
  const u32 word = waitcnt.immediate;
  return {bits(word, 3, 0) | bits(word, 15, 14) << 4, bits(word, 11, 8)};
}

}  // namespace lanediff
