#include "checks/wait_counters.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanediff {
namespace {

using Order = Ticket::Order;

constexpr u32 kNoWait = 63;
constexpr std::array<std::string_view, kCounterCount> kNames{"vmcnt", "lgkmcnt", "vscnt"};

constexpr CounterRules kByFamily[]{
    {.limits = {63, 15, kNoWait},
     .unpack =
         [](u32 word) {
           return Counts{bits(word, 3, 0) | bits(word, 15, 14) << 4, bits(word, 11, 8), kNoWait};
         }},
    {.limits = {63, 63, 63},
     .unpack =
         [](u32 word) {
           return Counts{bits(word, 3, 0) | bits(word, 15, 14) << 4, bits(word, 13, 8), kNoWait};
         },
     .stores = kVsCount,
     .keeps_flat_in_order = true},
    {.limits = {63, 63, 63},
     .unpack = [](u32 word) { return Counts{bits(word, 15, 10), bits(word, 9, 4), kNoWait}; },
     .stores = kVsCount,
     .keeps_flat_in_order = true,
     .loads_hold_all_lanes = true},
};

}  // namespace

const CounterRules& counter_rules(Family family) { return kByFamily[static_cast<size_t>(family)]; }

Counts CounterRules::counts_of(const Instruction& wait, u32 added) const {
  const std::string& name = wait.opcode->name;
  if (name == "s_wait_idle") return {};
  if (wait.format == Format::Sopp) return unpack(wait.immediate);
  Counts counts = limits;
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (name.ends_with(kNames[counter])) counts[counter] = bits(wait.immediate + added, 5, 0);
  }
  return counts;
}

bool splits_workgroups(const Dispatch& dispatch) {
  return dispatch.program.processor().agprs == AgprFile::Unified && bit(dispatch.kernel.descriptor.rsrc3, 16);
}

// What counts on two counters comes back through either of two queues.
bool Ticket::returns_before(const Ticket& later) const {
  return order == later.order && std::ranges::count(order, Order::InOrder) == 1 &&
         std::ranges::count(order, Order::AnyOrder) == 0;
}

WaitCounters::WaitCounters(const Dispatch& dispatch)
    : rules_(&counter_rules(dispatch.program.processor().family())),
      flat_reaches_lds_(!splits_workgroups(dispatch)) {}

Ticket WaitCounters::ticket_for(const Instruction& instruction) const {
  // Nothing says that a cache operation counts, so no wait may rely on one.
  if (instruction.opcode->memory.kind == MemoryOperation::Kind::None && !instruction.result) return {};
  Order lgkm = Order::Done;
  Order vector = Order::Done;
  if (instruction.format == Format::Smem) {
    lgkm = Order::AnyOrder;
  } else if (instruction.format == Format::Ds) {
    lgkm = Order::InOrder;
  } else if (instruction.format == Format::Flat && flat_reaches_lds_) {
    vector = lgkm = rules_->keeps_flat_in_order ? Order::InOrder : Order::AnyOrder;
  } else {
    vector = Order::InOrder;
  }
  const Counts place{issued_[kVmCount] + 1, issued_[kLgkmCount] + 1, issued_[kVsCount] + 1};
  if (instruction.result || instruction.addressing.to_lds || rules_->stores == kVmCount)
    return {{vector, lgkm, Order::Done}, place};
  return {{Order::Done, lgkm, vector}, place};
}

bool WaitCounters::issue(const Ticket& ticket) {
  bool is_full = false;
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (ticket.order[counter] != Order::InOrder) continue;
    ++issued_[counter];
    is_full |= ++in_flight_[counter] > rules_->limits[counter];
  }
  return is_full;
}

std::string WaitCounters::wait_for(const Ticket& ticket) const {
  std::string text;
  for (const Counter counter : {kVmCount, kLgkmCount}) {
    if (ticket.order[counter] == Order::Done) continue;
    text += fmt::format("{} {}({})", text.empty() ? "s_waitcnt" : "", kNames[counter],
                        surely_later(ticket, counter));
  }
  if (ticket.order[kVsCount] == Order::Done) return text;
  return text +
         fmt::format("{}s_waitcnt_vscnt null, {}", text.empty() ? "" : "; ", surely_later(ticket, kVsCount));
}

}  // namespace lanediff
