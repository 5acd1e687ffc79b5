#include "emulator/memory_port.h"

#include <utility>

#include "support/error.h"

namespace lanediff {
namespace {

constexpr unsigned kWidestLdsRead = 16;

// Of an access to LDS or scratch.
u64 furthest_offset(const Access& access) {
  return access.survey->pattern == Survey::Pattern::Far ? u64{1} << 32
                                                        : access.survey->extent.end - access.bytes;
}

// Whether an access at `offset` stays inside `size` bytes, or for a load inside their padding.
bool fits(Access& access, u64 offset, u64 size, u64 padded_size) {
  // Compilers widen an atomic on one or two bytes to the dword around it.
  const u64 limit = !access.writes()                      ? padded_size
                    : access.reads() && access.bytes == 4 ? std::min(align_up(size, 4), padded_size)
                                                          : size;
  if (offset >= limit || offset + access.bytes > limit) return false;
  access.reads_padding |= offset + access.bytes > size;
  return true;
}

// For LDS and scratch, where addresses are offsets.
void check_offsets(Access& access, u64 size, BoundsRule rule, std::string_view name) {
  const u64 padded_size = align_up(size, kLoadPadding);
  if (fits(access, furthest_offset(access), size, padded_size)) return;
  u64 outside = 0;
  for (const unsigned lane : LanesOf(access.lanes)) {
    if (!fits(access, access.addresses[lane], size, padded_size)) outside |= lane_bit(lane);
  }
  throw OutOfBounds{
      .rule = rule,
      .message = fmt::format("{} at byte {} of {}, which has {} bytes",
                             describe_access(access.bytes, access.writes()),
                             static_cast<i32>(access.addresses[std::countr_zero(outside)]), name, size),
      .lanes = outside};
}

void check_alignment(const Access& access) {
  if (access.survey->pattern != Survey::Pattern::Far && (access.survey->set_bits & (access.bytes - 1)) == 0)
    return;
  u64 misaligned = 0;
  for (const unsigned lane : LanesOf(access.lanes)) {
    if (access.addresses[lane] % access.bytes != 0) misaligned |= lane_bit(lane);
  }
  if (misaligned == 0) return;
  throw OutOfBounds{.rule = BoundsRule::Alignment,
                    .message = fmt::format("an atomic of {} bytes at {:#x}, which is not aligned to its size",
                                           access.bytes, access.addresses[std::countr_zero(misaligned)]),
                    .lanes = misaligned};
}

}  // namespace

MemoryPort::MemoryPort(const Dispatch& dispatch, GlobalMemory& global, const RunOptions& options,
                       const Observers& observers)
    : dispatch_(dispatch),
      global_(global),
      options_(options),
      observers_(observers),
      lds_(align_up(dispatch.lds_bytes, dispatch.subtarget().lds_granule()) + kWidestLdsRead) {
  for (size_t space = 0; space < watchers_by_space_.size(); ++space) {
    for (const auto& observer : observers) {
      if (observer->watches_space(static_cast<Access::Space>(space)))
        watchers_by_space_[space].push_back(observer.get());
    }
  }
}

void MemoryPort::reset_lds(u64 workgroup) {
  disturbance().junk.fill(lds_.data(), lds_.size() - kWidestLdsRead, ~workgroup);
}

void MemoryPort::locate(Wave& wave, const Instruction& instruction, Access& access) {
  close();
  access.survey = &survey_;
  access.pointers = &pointers_;
  if (access.addresses.survey != nullptr) {
    survey_ = *access.addresses.survey;
  } else if (access.lanes != 0) {
    survey_.take(access.addresses, access.lanes, access.bytes);
  }
  if (instruction.format == Format::Ds && dispatch_.subtarget().has(Feature::LDSRequiresM0Init))
    apply_lds_limit(wave, instruction, access);
  // A flat access out of range faults.
  if (instruction.format == Format::Ds && !access.writes() && !dispatch_.source.stays_in_lds)
    set_aside_reads_past_lds(wave, instruction, access);
  if (options_.on_fault) {
    resolve_past_faults(wave, access);
  } else {
    resolve(wave, access);
  }
  opened_lanes_ = access.lanes;
  opened_bytes_ = access.bytes;
  host_origin_ = access.host_origin;
  if (access.lanes == 0) return;
  // Those behind printf order no output of the kernel's own.
  if (access.kind == MemoryOperation::Kind::Atomic)
    activity_.has_used_atomics |=
        access.addresses[std::countr_zero(access.lanes)] - kHostcallBase >= kScratchBase - kHostcallBase;
  if (access.space != Access::Space::Scratch) note_activity(instruction, access);
  for (Observer* observer : watchers_by_space_[static_cast<size_t>(access.space)])
    observer->accessing(wave, instruction, access);
}

const LanePointers& MemoryPort::point(Wave& wave, const Access& access) {
  if (access.space != Access::Space::Scratch) {
    for_each_lane(access.lanes, [&](unsigned lane) { pointers_[lane] = access.content(lane); });
    return pointers_;
  }
  for (const unsigned lane : LanesOf(access.lanes)) {
    pointers_[lane] = scratch_copies_[lane].data();
    for (unsigned i = 0; i < access.bytes; ++i)
      pointers_[lane][i] = wave.scratch.byte(lane, survey_.offsets[lane] + i);
  }
  if (access.writes()) copied_from_ = &wave.scratch;
  return pointers_;
}

void MemoryPort::copy_back() {
  for (const unsigned lane : LanesOf(opened_lanes_)) {
    for (unsigned i = 0; i < opened_bytes_; ++i)
      copied_from_->byte(lane, survey_.offsets[lane] + i) = scratch_copies_[lane][i];
  }
  copied_from_ = nullptr;
}

u8& MemoryPort::global_byte(u64 address) {
  Allocation& allocation = *global_.find(address);
  return allocation.content()[address - allocation.address];
}

bool MemoryPort::was_last_opened(const u8& byte) const {
  for (const unsigned lane : LanesOf(opened_lanes_)) {
    const auto first = host_origin_ != 0 ? host_origin_ + survey_.offsets[lane]
                                         : std::bit_cast<std::uintptr_t>(pointers_[lane]);
    if (std::bit_cast<std::uintptr_t>(&byte) - first < opened_bytes_) return true;
  }
  return false;
}

void MemoryPort::resolve(Wave& wave, Access& access) {
  if (access.lanes == 0) return;
  switch (access.space) {
    case Access::Space::Global: resolve_global(access); break;
    case Access::Space::Lds: resolve_lds(access); break;
    case Access::Space::Scratch: resolve_scratch(wave, access); break;
  }
  if (access.kind == MemoryOperation::Kind::Atomic) check_alignment(access);
}

void MemoryPort::resolve_past_faults(Wave& wave, Access& access) {
  while (true) {
    try {
      return resolve(wave, access);
    } catch (const OutOfBounds& fault) {
      options_.on_fault(fault);
      nowhere_.fill(0);
      for (const unsigned lane : LanesOf(fault.lanes)) pointers_[lane] = nowhere_.data();
      access.lanes &= ~fault.lanes;
      access.host_origin = 0;
      if (access.lanes != 0) survey_.take(access.addresses, access.lanes, access.bytes);
    }
  }
}

void MemoryPort::resolve_global(Access& access) {
  const auto holds = [&](Allocation* allocation, u64 offset) {
    return (allocation->writable || !access.writes()) &&
           fits(access, offset, allocation->size, allocation->content().size());
  };
  // Nearly always, all lanes are in one allocation.
  if (const Extent extent = survey_.extent; survey_.pattern != Survey::Pattern::Far) {
    Allocation*& shared = recent_allocations_[(extent.first >> 32) * 0x9e3779b97f4a7c15 >> 61];
    if (shared == nullptr || extent.first - shared->address >= shared->size)
      shared = global_.find(extent.first);
    if (shared != nullptr && (shared->writable || !access.writes()) &&
        extent.end - shared->address <= shared->size) {
      access.host_origin =
          std::bit_cast<std::uintptr_t>(shared->content().data()) - shared->address + survey_.origin;
      return;
    }
  }
  access.is_scattered = true;
  u64 outside = 0;
  for (const unsigned lane : LanesOf(access.lanes)) {
    Allocation* allocation = global_.find(access.addresses[lane]);
    if (allocation != nullptr && holds(allocation, access.addresses[lane] - allocation->address)) {
      pointers_[lane] = allocation->content().data() + (access.addresses[lane] - allocation->address);
    } else {
      outside |= lane_bit(lane);
    }
  }
  if (outside == 0) return;
  OutOfBounds fault =
      global_.explain(access.addresses[std::countr_zero(outside)], access.bytes, access.writes());
  fault.lanes = outside;
  throw std::move(fault);
}

// On GCN 3, M0 holds the size of LDS. Past it, reads give zero and writes are lost.
void MemoryPort::apply_lds_limit(const Wave& wave, const Instruction& instruction, Access& access) {
  const u32 limit = bits(wave.registers.scalars[kM0], 16, 0);
  if (limit >= dispatch_.lds_bytes || access.lanes == 0 ||
      instruction.opcode->memory.lds_address == MemoryOperation::LdsAddress::M0)
    return;
  u64 past = 0;
  for (const unsigned lane : LanesOf(access.lanes))
    past |= access.addresses[lane] >= limit ? lane_bit(lane) : 0;
  if (past == 0) return;
  if (access.writes() || dispatch_.source.stays_in_lds) {
    const OutOfBounds fault{.rule = BoundsRule::Lds,
                            .message = fmt::format("{} at byte {} of LDS, which M0 limits to {} bytes",
                                                   describe_access(access.bytes, access.writes()),
                                                   access.addresses[std::countr_zero(past)], limit),
                            .lanes = past};
    if (!options_.on_fault) throw OutOfBounds(fault);
    options_.on_fault(fault);
  }
  nowhere_.fill(0);
  for (const unsigned lane : LanesOf(past)) pointers_[lane] = nowhere_.data();
  access.lanes &= ~past;
  if (access.lanes != 0) survey_.take(access.addresses, access.lanes, access.bytes);
  for (const auto& observer : observers_) observer->reading_past_lds(wave, instruction, past, false);
}

// Vega 7nm, sections 3.6.1 and 3.6.5. RDNA3 gives zeros for all of a read that is partly outside (3.3.4.1).
void MemoryPort::set_aside_reads_past_lds(const Wave& wave, const Instruction& instruction, Access& access) {
  const u64 padded_size = align_up(dispatch_.lds_bytes, kLoadPadding);
  if (access.lanes == 0 || furthest_offset(access) + access.bytes <= padded_size) return;
  const u64 allocated = lds_.size() - kWidestLdsRead;
  const unsigned checked_bytes = dispatch_.subtarget().family == Family::Gfx11 ? access.bytes : 1;
  u64 past = 0;
  bool gets_junk = false;
  for (const unsigned lane : LanesOf(access.lanes)) {
    const u64 address = access.addresses[lane];
    if (address + access.bytes <= padded_size) continue;
    const bool is_allocated = address + checked_bytes <= allocated;
    pointers_[lane] = &lds_[is_allocated ? address : allocated];
    past |= lane_bit(lane);
    gets_junk |= is_allocated;
  }
  access.lanes &= ~past;
  if (access.lanes != 0) survey_.take(access.addresses, access.lanes, access.bytes);
  for (const auto& observer : observers_) observer->reading_past_lds(wave, instruction, past, gets_junk);
}

void MemoryPort::resolve_lds(Access& access) {
  if (furthest_offset(access) + access.bytes > dispatch_.lds_bytes)
    check_offsets(access, dispatch_.lds_bytes, BoundsRule::Lds, "LDS");
  access.host_origin = std::bit_cast<std::uintptr_t>(lds_.data());
}

void MemoryPort::resolve_scratch(Wave& wave, Access& access) {
  const u64 end = furthest_offset(access) + access.bytes;
  const u64 size = wave.scratch.size();
  if (end <= size) return wave.scratch.prepare(end);
  // A frame just past the end is recursion that went deep. An address far past it is wild.
  if (end < dispatch_.plausible_stack_bytes) {
    throw Unsupported(
        "the kernel's stack grows past its {} bytes for each lane; a case's `stack` can give it more", size);
  }
  const bool is_sized_by_ir = dispatch_.source.stack_bytes && !dispatch_.launch.stack_bytes;
  check_offsets(access, size, BoundsRule::Scratch,
                !dispatch_.kernel.has_dynamic_stack ? "the lane's scratch"
                : is_sized_by_ir
                    ? "the lane's dynamic stack (twice what the IR can need, unless a case sets `stack`)"
                    : "the lane's dynamic stack");
  wave.scratch.prepare(end);
}

void MemoryPort::note_activity(const Instruction& instruction, const Access& access) {
  const bool is_global = access.space == Access::Space::Global;
  activity_.global_stores += is_global && access.writes();
  activity_.global_loads += is_global && access.reads();
  const unsigned futile = std::exchange(futile_polls_, 0);
  if (!access.reads() ||
      !(is_global ? instruction.is_coherent() : survey_.pattern == Survey::Pattern::Uniform))
    return;
  const unsigned lane = std::countr_zero(access.lanes);
  const Poll poll{access.addresses[lane],
                  access.bytes < 4 ? *access.content(lane) : load<u32>(access.content(lane))};
  const Poll last = std::exchange(last_polls_[instruction.address / 8 % last_polls_.size()], poll);
  activity_.polls += is_global && last.address == poll.address;
  if (last.address == poll.address && last.answer == poll.answer) futile_polls_ = futile + 1;
}

}  // namespace lanediff
