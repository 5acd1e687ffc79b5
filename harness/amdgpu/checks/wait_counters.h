#pragma once

// What s_waitcnt guarantees (Vega 7nm, sections 4.4, 7.3 and 9.2.2; RDNA3, sections 5.6 and 11.1.1;
// RDNA4, section 5.7).
//
// A table maps each wait event to the counters that count it. An access in flight has an age on each counter:
// how many later accesses are sure to return after it. A wait for a count of N completes those of age N and
// more. The ages are all the state there is, so two paths can be joined.

#include <algorithm>
#include <array>
#include <string>

#include "emulator/kernel_context.h"

namespace lanediff {

// Padded, so that all counters are handled as one vector.
constexpr unsigned kCounterSlots = std::bit_ceil<unsigned>(kCounterCount);
using Counts = std::array<u8, kCounterSlots>;

// What one memory instruction still has to be waited for.
struct PendingAccess {
  // A later one is the weaker knowledge.
  enum class Order : u8 {
    Done,
    // It returns before every later one of its kind, so a count that those explain is enough.
    InOrder,
    // Only a count of zero shows that it has returned.
    AnyOrder,
  };
  using Orders = std::array<Order, kCounterSlots>;

  Orders order{};
  Counts age{};

  bool is_done() const { return order == Orders{}; }

  // The counters are known to be at most `counts`.
  void wait(const Counts& counts) {
    keep(vector_of(age), (vector_of(age) & is_in_order()) < vector_of(counts));
  }
  // `later` is issued. A wave stalls rather than take a counter past its limit, and compilers trust that of
  // a flat load too, which is why it has an age on vmcnt.
  void grow_older(const PendingAccess& later, const Counts& limits) {
    constexpr Vector kOnVmCount{-1};
    const Vector ages =
        (is_in_order() & later.is_in_order()) |
        (kOnVmCount & (vector_of(order) == static_cast<i8>(Order::AnyOrder)) & (vector_of(later.order) != 0));
    const Vector older = vector_of(age) - ages;
    keep(older, ~ages | (older < vector_of(limits)));
  }
  // The highest count that shows it to be complete.
  u8 needed_count(unsigned counter) const { return order[counter] == Order::InOrder ? age[counter] : 0; }
  void complete(unsigned counter) {
    order[counter] = Order::Done;
    age[counter] = 0;
  }
  // Keeps what is known of it on both of two paths.
  void join(const PendingAccess& other);

  bool operator==(const PendingAccess&) const = default;

 private:
  using Vector [[gnu::vector_size(kCounterSlots)]] = i8;

  static Vector vector_of(const auto& bytes) { return std::bit_cast<Vector>(bytes); }
  Vector is_in_order() const { return vector_of(order) == static_cast<i8>(Order::InOrder); }
  // Completes it on the counters that are not `pending`.
  void keep(Vector ages, Vector pending) {
    order = std::bit_cast<Orders>(vector_of(order) & pending);
    age = std::bit_cast<Counts>(ages & pending);
  }
};

// How one processor counts.
struct WaitCounters {
  WaitCounters(const Subtarget& subtarget, const KernelDescriptor& descriptor);
  explicit WaitCounters(const KernelContext& context)
      : WaitCounters(context.subtarget(), context.kernel.descriptor) {}

  // The registers are those before it runs, if they are known.
  PendingAccess issue(const Instruction& instruction, const Registers* registers = nullptr) const;
  // `added` is the value of the wait's register, if it has one.
  Counts counts_of(const Instruction& wait, u32 added = 0) const;
  // Whether `later` is sure to fill its registers after `earlier`.
  bool returns_before(const PendingAccess& earlier, const PendingAccess& later) const;
  // The weakest wait that completes it.
  std::string needed_wait(const PendingAccess& access) const;

  std::array<PendingAccess::Orders, static_cast<size_t>(WaitEvent::Count)> events;
  // The most that each counter holds.
  Counts limits;
  // From the operand of s_waitcnt.
  std::array<u32, 2> (*unpack)(u32 simm16) = nullptr;
  // A load disturbs even the lanes of its result that were off.
  bool loads_hold_all_lanes = false;
  // Each counter has a wait of its own. Vector loads then count down in order, but fill their registers in
  // any.
  bool has_extended_counts = false;
  // GCN 3 has no global instructions. A flat one that stays out of LDS counts as a buffer instruction does.
  bool flat_stands_for_global = false;
};

}  // namespace lanediff
