#include "reference/machine/access.h"
#include <utility>
#include "support/simd.h"

namespace lanediff::reference {
namespace {

std::string name_of(const Region& region) {
  if (region.kind == Region::Kind::Made) return "a buffer";
  if (region.name.empty()) return region.kind == Region::Kind::Private ? "a private object" : "a variable";
  return region.name.starts_with("the ") ? region.name : fmt::format("`{}`", region.name);
}

bool is_global_atomic(const Op& op, const Access::Place& place) {
  return op.has(kAtomic) && place.region->is_shared() && place.region->kind != Region::Kind::Lds;
}

// Returns the bits that are set in any active lane's offset, and in what it leaves of `last`.
[[gnu::always_inline]] inline std::pair<u64, u64> offset_lanes(const u64* __restrict pointers, u64 added,
                                                               u64 last, LaneMask active,
                                                               u64* __restrict offsets) {
  u64 set_bits = 0;
  u64 left = 0;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    offsets[lane] = (pointers[lane] + added) & -u64{(active & kLaneMasks[lane]) != 0};
    set_bits |= offsets[lane];
    left |= last - offsets[lane];
  }
  return {set_bits, left};
}

}  // namespace

Region* object_near(Wave& wave, u64 address) {
  if (is_in_window(address, Space::Private)) return wave.private_object(cell_of(address));
  if (is_in_window(address, Space::Lds)) return wave.machine.lds_object(*wave.group, cell_of(address));
  return wave.machine.memory.near(address);
}

void Access::find(u64 address, u64 size, unsigned lane) {
  const bool is_windowed = is_in_window(address, Space::Private) || is_in_window(address, Space::Lds);
  const char* verb = writes_ ? "stores" : "loads";
  if (!is_windowed) {
    last_ = wave_.machine.memory.find(address, size);
  } else {
    last_ = space_ == Space::Flat || is_segment(space_) ? object_near(wave_, address) : nullptr;
  }
  if (last_ == nullptr || !last_->holds(address, size)) {
    const Region* near = is_windowed ? last_ : wave_.machine.memory.near(address);
    const std::string where =
        near == nullptr ? fmt::format("at {:#x}, where no object is", address)
                        : fmt::format("at offset {} of {}, which has {} bytes",
                                      static_cast<i64>(address - near->base), name_of(*near), near->size);
    stop_undefined(fmt::format("an out-of-bounds access: {} {} {} byte{} {}", wave_.name_of_lane(lane), verb,
                               size, size == 1 ? "" : "s", where),
                   ReferenceRun::Fault::Bounds);
  }
  if (writes_ && last_->kind == Region::Kind::Constant)
    stop_undefined(fmt::format("a store to {}, which is constant", name_of(*last_)));
}

Region* Access::locate_lanes(const Register& pointer, unsigned size, LaneValues& offsets) {
  static const auto find_offsets = SimdVersions<offset_lanes>::best();
  const LaneMask active = wave_.active;
  if ((pointer.troubled() & active) != 0) return nullptr;
  const unsigned leader = first_lane(active);
  const u64 first = address(pointer, leader) + op_.immediate;
  Region& region = *locate(first, size, leader, op_.log_alignment).region;
  if (region.kind == Region::Kind::Made) return nullptr;
  alignas(32) LaneValues spare;
  const auto [set_bits, left] =
      find_offsets(pointer.spread(spare), first - pointer.value(leader) - region.base, region.size - size,
                   active, offsets.data());
  if (bit(set_bits | left, 63) || ((set_bits | region.base) & low_bits(op_.log_alignment)) != 0)
    return nullptr;
  if (region.kind == Region::Kind::Lds && region.reached < region.size &&
      region.base < kLdsWindow + cell_address(kFirstVariableCell))
    region.reached = std::max(region.reached, std::ranges::max(offsets) + size);
  if (const u64 stride = region.lane_stride(); stride != 0) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) offsets[lane] += lane * stride;
  }
  return &region;
}

Viewpoint Access::viewpoint() const {
  return {wave_.ordering.known, wave_.ordering.first_wave, wave_.machine.waves_per_workgroup};
}

bool Access::may_meet(const Region& region, Uses::Kind kind) const {
  return region.uses.may_meet(kind, wave_.ordering, wave_.machine.waves_per_workgroup);
}

bool Access::note_use(Region& region, bool stores) {
  auto& [noted, needs_history] = noted_[stores ? 1 : 0];
  if (std::exchange(noted, &region) == &region) return needs_history;
  if (wave_.machine.followed.has(region.base)) return needs_history = true;
  // What a volatile or atomic load may pair with depends on every other access to its bytes.
  const bool is_plain_load = !stores && !op_.has(kAtomic | kVolatile);
  if (may_meet(region, Uses::Commuting) || (!is_plain_load && may_meet(region, Uses::UnrecordedLoad)))
    throw NeedsHistory{region.base};
  needs_history = !is_plain_load || may_meet(region, Uses::Store);
  region.uses.note(Uses::NotCommuting, wave_.ordering);
  if (!is_plain_load || !needs_history)
    region.uses.note(is_plain_load ? Uses::UnrecordedLoad : Uses::Store, wave_.ordering);
  return needs_history;
}

void Access::note_loads(Region& region, const LaneValues& offsets, unsigned size) {
  if (op_.has(kIdle) || !note_use(region, false)) return;
  Visit made = visit(mask_of(0));
  const Clash clash = region.history.load_lanes(offsets, wave_.active, size, made, viewpoint());
  weigh(clash, {&region, offsets[made.lane]}, mask_of(made.lane), false);
}

void Access::note_stores(Region& region, const LaneValues& offsets, unsigned size, LaneMask silent) {
  note_use(region, true);
  wave_.machine.has_stored |= region.is_output();
  wave_.has_unreleased_lds |= region.kind == Region::Kind::Lds;
  Visit made = visit(mask_of(0));
  const Clash clash = region.history.store_lanes(offsets, wave_.active, silent, size, made, viewpoint());
  weigh(clash, {&region, offsets[made.lane]}, mask_of(made.lane), true);
}

bool Access::note_commuting(Region& region, const LaneValues& offsets, unsigned size) {
  Machine& machine = wave_.machine;
  const Op*& first = region.uses.commuting;
  if (first == nullptr) first = &op_;
  if (!region.is_shared() || machine.followed.has(region.base) || first->rule != op_.rule ||
      first->width != op_.width || may_meet(region, Uses::NotCommuting))
    return false;
  region.uses.note(Uses::Commuting, wave_.ordering);
  machine.has_stored |= region.is_output();
  if (region.kind == Region::Kind::Lds) {
    wave_.has_unreleased_lds = true;
  } else {
    machine.has_bare_flag |= wave_.has_unreleased_lds;
    machine.has_global_atomics = true;
    machine.note_scope(op_);
  }
  // Of LDS, only whether any two meet is ever asked.
  if (region.kind != Region::Kind::Lds || !machine.is_contended)
    machine.is_contended |=
        region.history.update_lanes(offsets, wave_.active, size, visit(mask_of(0)), viewpoint());
  return true;
}

void Access::check_doubts(const Scalar& pointer, unsigned lane) {
  if ((pointer.doubts & (kPoison | kUndef)) != 0) {
    stop_undefined(fmt::format("an access through a pointer that is {} in {}",
                               pointer.is_poison() ? "poison" : "undef", wave_.name_of_lane(lane)));
  }
  if (pointer.doubts != kAddress)
    wave_.machine.note_open_choice("an address follows from a value that correct builds may choose",
                                   op_.site);
}

void Access::stop_misaligned(unsigned lane, unsigned log_alignment) const {
  stop_undefined(fmt::format("a misaligned access: the address in {} is no multiple of {}",
                             wave_.name_of_lane(lane), u64{1} << log_alignment),
                 ReferenceRun::Fault::Alignment);
}

Visit Access::visit(LaneMask lanes) const {
  const bool has_scope = op_.has(kAtomic | kVolatile) && !op_.has(kOwnPolicy);
  return {.wave = wave_.ordering.wave,
          .epoch = wave_.ordering.epoch,
          .updates = op_.has(kUpdates) && !op_.has(kMayBecomeLoad),
          .reaches_workgroup = has_scope && !op_.has(kWithinWave),
          .reaches_device = has_scope && !op_.has(kWithinWorkgroup),
          .site = op_.site < 1U << 21 ? op_.site : 0,
          .lane = (lanes & (lanes - 1)) == 0 ? first_lane(lanes) : Visit::kManyLanes,
          .manner = op_.has(kAtomic)     ? Visit::Atomic
                    : op_.has(kVolatile) ? Visit::Volatile
                                         : Visit::Plain};
}

void Access::weigh(const Clash& clash, const Place& place, LaneMask lanes, bool stores) {
  wave_.machine.is_contended |= clash.is_contended;
  wave_.machine.may_depend_on_order |= clash.is_contended;
  if (clash.race == nullptr) return;
  throw Stop{.end = ReferenceRun::End::Undefined,
             .message = fmt::format(
                 "a data race: {} {} offset {} of {}, which another work-item {}, and no fence "
                 "and barrier order the two",
                 wave_.name_of_lane(first_lane(lanes)), stores ? "stores to" : "loads", place.offset,
                 name_of(*place.region), clash.is_with_store ? "stores to" : "loads"),
             .other_site = clash.race->site,
             .fault = ReferenceRun::Fault::Race};
}

// No other workgroup sees LDS.
unsigned Access::scope_count(const Place& place) const {
  if (!op_.has(kAtomic | kVolatile) || op_.has(kWithinWave)) return 0;
  return place.region->kind == Region::Kind::Lds ? 1 : widest_scope(op_) + 1;
}

std::pair<const Workgroup*, u64> Access::key_of(const Place& place, unsigned scope) const {
  return {scope == kWorkgroupScope ? wave_.group : nullptr, place.region->base + place.offset};
}

void Access::note_load(const Place& place, u64 size, LaneMask lanes) {
  if (op_.has(kIdle) || !note_use(*place.region, false)) return;
  Ordering& ordering = wave_.ordering;
  const Clash clash = place.region->history.load(place.offset, size, visit(lanes), viewpoint());
  if (clash.is_contended || clash.race != nullptr) weigh(clash, place, lanes, false);
  if (is_global_atomic(op_, place)) {
    wave_.sequential.note_read(op_, {place.region, place.offset}, lanes);
    wave_.machine.note_scope(op_);
    wave_.machine.has_global_atomics = true;
  }
  const auto& offers = wave_.machine.offers;
  for (unsigned scope = 0; scope < scope_count(place); ++scope) {
    const auto found = offers.find(key_of(place, scope));
    if (found == offers.end()) continue;
    ordering.received[scope].lax.join(found->second.lax);
    if (!op_.has(kOwnPolicy)) ordering.received[scope].strict.join(found->second.strict);
  }
}

void Access::note_store(const Place& place, u64 size, LaneMask lanes, bool changes) {
  note_use(*place.region, true);
  const Ordering& ordering = wave_.ordering;
  wave_.machine.has_stored |= place.region->is_output();
  wave_.has_unreleased_lds |= place.region->kind == Region::Kind::Lds;
  wave_.machine.has_bare_flag |=
      wave_.has_unreleased_lds && place.region->kind != Region::Kind::Lds && op_.has(kAtomic | kVolatile);
  if (is_global_atomic(op_, place)) {
    wave_.sequential.note_write(op_, {place.region, place.offset}, lanes);
    wave_.machine.note_scope(op_);
    wave_.machine.has_global_atomics = true;
  }
  Visit made = visit(lanes);
  made.is_silent = !changes;
  const Clash clash = place.region->history.store(place.offset, size, made, viewpoint());
  if (clash.is_contended || clash.race != nullptr) weigh(clash, place, lanes, true);
  // A vector is stored an element at a time, so no order of lanes would show the other outcome.
  if (clash.is_with_itself && op_.immediate != 0)
    wave_.machine.note_open_choice("the lanes of one store overlap in part", op_.site);
  for (unsigned scope = 0; scope < scope_count(place); ++scope) {
    auto& offers = wave_.machine.offers;
    if (ordering.offered[scope].lax.is_empty() && !offers.contains(key_of(place, scope))) continue;
    Known& offer = offers[key_of(place, scope)];
    // Only an update continues a release sequence.
    if (!op_.has(kUpdates)) offer.strict.clear();
    offer.lax.join(ordering.offered[scope].lax);
    if (!op_.has(kOwnPolicy)) offer.strict.join(ordering.offered[scope].strict);
  }
}

}  // namespace lanediff::reference
