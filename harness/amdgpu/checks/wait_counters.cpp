#include "checks/wait_counters.h"

#include <fmt/core.h>

namespace lanediff {
namespace {

using enum PendingAccess::Order;
using Events = decltype(WaitCounters::events);

constexpr u8 kNoWait = 63;

// clang-format off
// vmcnt, lgkmcnt, vscnt and kmcnt, for each WaitEvent.
constexpr Events kWithoutVscnt{{
    {},
    {Done,     AnyOrder},  // SmemAccess
    {Done,     InOrder},   // LdsAccess
    {InOrder},             // VmemRead
    {InOrder},             // VmemWrite
    {AnyOrder, AnyOrder},  // FlatRead
    {AnyOrder, AnyOrder},  // FlatWrite
}};
constexpr Events kWithVscnt{{
    {},
    {Done,    AnyOrder},          // SmemAccess
    {Done,    InOrder},           // LdsAccess
    {InOrder},                    // VmemRead
    {Done,    Done,    InOrder},  // VmemWrite
    {InOrder, InOrder},           // FlatRead
    {Done,    InOrder, InOrder},  // FlatWrite
}};
// clang-format on

constexpr size_t row_of(WaitEvent event) { return static_cast<size_t>(event); }

u32 split_vmcnt(u32 word) { return bits(word, 3, 0) | bits(word, 15, 14) << 4; }

bool reaches_lds(const Instruction& flat, const Registers& registers) {
  const Lanes& highs = registers.vector(flat.sources[kAddress].reg + 1);
  bool reaches = false;
  for_each_lane(registers.exec(), [&](unsigned lane) { reaches |= highs[lane] == kLdsAperture >> 32; });
  return reaches;
}

}  // namespace

WaitCounters::WaitCounters(const Subtarget& subtarget, const KernelDescriptor& descriptor)
    : events(subtarget.has(Feature::Vscnt) ? kWithVscnt : kWithoutVscnt), limits{63, 63, 63, 31} {
  switch (subtarget.family) {
    case Family::Gfx8:
      limits[kVmCount] = limits[kLgkmCount] = 15;
      flat_stands_for_global = true;
      unpack = [](u32 word) { return std::array{bits(word, 3, 0), bits(word, 11, 8)}; };
      break;
    case Family::Gfx9:
      limits[kLgkmCount] = 15;
      unpack = [](u32 word) { return std::array{split_vmcnt(word), bits(word, 11, 8)}; };
      break;
    case Family::Gfx10:
      unpack = [](u32 word) { return std::array{split_vmcnt(word), bits(word, 13, 8)}; };
      break;
    case Family::Gfx11:
      unpack = [](u32 word) { return std::array{bits(word, 15, 10), bits(word, 9, 4)}; };
      loads_hold_all_lanes = true;
      break;
    case Family::Gfx12:
      events[row_of(WaitEvent::SmemAccess)] = {Done, Done, Done, AnyOrder};
      loads_hold_all_lanes = has_extended_counts = true;
  }
  if (subtarget.has(Feature::TgSplitSupport) && descriptor.tg_split) {
    events[row_of(WaitEvent::FlatRead)] = events[row_of(WaitEvent::VmemRead)];
    events[row_of(WaitEvent::FlatWrite)] = events[row_of(WaitEvent::VmemWrite)];
  }
}

PendingAccess WaitCounters::issue(const Instruction& instruction, const Registers* registers) const {
  WaitEvent event = instruction.opcode->wait_event;
  if (flat_stands_for_global && instruction.format == Format::Flat &&
      (registers == nullptr || !reaches_lds(instruction, *registers)))
    event = event == WaitEvent::FlatRead ? WaitEvent::VmemRead : WaitEvent::VmemWrite;
  if (instruction.result && event == WaitEvent::VmemWrite) event = WaitEvent::VmemRead;
  if (instruction.result && event == WaitEvent::FlatWrite) event = WaitEvent::FlatRead;
  return {events[row_of(event)]};
}

Counts WaitCounters::counts_of(const Instruction& wait, u32 added) const {
  Counts counts;
  counts.fill(kNoWait);
  switch (const WaitOperand operand = wait.opcode->wait_operand) {
    case WaitOperand::Idle: return {};
    case WaitOperand::GraphicsCount: break;
    case WaitOperand::LoadsAndDs:
    case WaitOperand::StoresAndDs:
      counts[operand == WaitOperand::LoadsAndDs ? kVmCount : kVsCount] = bits(wait.immediate, 13, 8);
      counts[kLgkmCount] = bits(wait.immediate, 5, 0);
      break;
    case WaitOperand::KmCount: counts[kKmCount] = bits(wait.immediate, 4, 0); break;
    case WaitOperand::Packed: std::ranges::copy(unpack(wait.immediate), counts.begin()); break;
    default: counts[static_cast<size_t>(operand)] = bits(wait.immediate + added, 5, 0);
  }
  return counts;
}

// What counts on two counters comes back through either of two queues.
bool WaitCounters::returns_before(const PendingAccess& earlier, const PendingAccess& later) const {
  if (has_extended_counts && earlier.order[kVmCount] != Done) return false;
  // Once its part in LDS is done, a flat load is in the queue of the buffer loads.
  if (earlier.order == PendingAccess::Orders{AnyOrder}) return later.order == PendingAccess::Orders{InOrder};
  return earlier.order == later.order && std::ranges::count(earlier.order, InOrder) == 1 &&
         std::ranges::count(earlier.order, AnyOrder) == 0;
}

void PendingAccess::join(const PendingAccess& other) {
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (other.order[counter] == Done) continue;
    age[counter] = order[counter] == Done ? other.age[counter] : std::min(age[counter], other.age[counter]);
    order[counter] = std::max(order[counter], other.order[counter]);
  }
}

std::string WaitCounters::needed_wait(const PendingAccess& access) const {
  const PendingAccess::Orders& order = access.order;
  std::string text;
  if (has_extended_counts) {
    constexpr std::array kNames{"loadcnt", "dscnt", "storecnt", "kmcnt"};
    for (unsigned counter = 0; counter < kCounterCount; ++counter) {
      if (order[counter] != Done)
        text += fmt::format("{}s_wait_{} {:#x}", text.empty() ? "" : "; ", kNames[counter],
                            access.needed_count(counter));
    }
    return text;
  }
  for (const auto& [counter, name] : {std::pair{kVmCount, "vmcnt"}, {kLgkmCount, "lgkmcnt"}}) {
    if (order[counter] != Done)
      text += fmt::format("{} {}({})", text.empty() ? "s_waitcnt" : "", name, access.needed_count(counter));
  }
  if (order[kVsCount] == Done) return text;
  return text +
         fmt::format("{}s_waitcnt_vscnt null, {}", text.empty() ? "" : "; ", access.needed_count(kVsCount));
}

}  // namespace lanediff
