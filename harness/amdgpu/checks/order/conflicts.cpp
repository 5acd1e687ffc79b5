#include "checks/order/conflicts.h"

#include <algorithm>

namespace lanediff::order {
namespace {

// For each rule and pair of instructions: the first few, and the last.
constexpr size_t kSuspectsOfAPair = 8;

auto pair_of(const Conflict& conflict) {
  return std::tuple(conflict.rule->name, conflict.earlier.instruction->address,
                    conflict.later.instruction->address);
}

bool is_same(const Site& one, const Site& other) {
  return distance_between(one, other) == Distance::Wave && one.clock == other.clock;
}

const Rule* rule_of(Progress progress, const Event& store) {
  switch (progress) {
    case Progress::Unknown: return &kGlobalRace;
    case Progress::InFlight:
      return store.was_at_fence ? &kAtFence : store.was_at_barrier ? &kAtBarrier : &kAtFlag;
    case Progress::Dirty: return &kNoWriteBack;
    case Progress::WriteBackInFlight: return &kWriteBackInFlight;
    case Progress::Complete: break;
  }
  return nullptr;
}

SourceFault fault_of(const Rule& rule, std::optional<Sharing> sharing) {
  if (!sharing) return rule.source_fault;
  return sharing == Sharing::None      ? SourceFault::Race
         : sharing <= Sharing::Updated ? SourceFault::None
                                       : SourceFault::Unordered;
}

// A load at a wide enough scope must see a store in the end.
SourceFault hang_fault_of(std::optional<Sharing> sharing) {
  return sharing == Sharing::Polled ? SourceFault::None : fault_of(kStaleSpin, sharing);
}

// The one that outlasts the invalidation of the others.
u8 outermost(u8 caches) { return (caches & kFarCache) != 0 ? u8{kFarCache} : caches; }

}  // namespace

Conflicts::Conflicts(const Dispatch& dispatch, Ledger& ledger, const SourceOrder* source, Alarms& alarms)
    : dispatch_(dispatch), ledger_(ledger), source_(source), alarms_(alarms) {
  for (size_t i = 0;
       source != nullptr && i < std::min(source->bytes.size(), dispatch.buffer_addresses.size()); ++i) {
    if (const std::vector<Sharing>& bytes = source->bytes[i]; !bytes.empty())
      shared_buffers_[dispatch.buffer_addresses[i] + bytes.size()] = &bytes;
  }
}

std::optional<Sharing> Conflicts::sharing_at(u64 address) const {
  if (source_ == nullptr) return std::nullopt;
  const auto found = shared_buffers_.upper_bound(address);
  if (found == shared_buffers_.end() || found->first - address > found->second->size()) return Sharing::None;
  return *(found->second->end() - static_cast<i64>(found->first - address));
}

std::vector<SequentialAccesses> Conflicts::sequential_accesses(u64 workgroup, unsigned wave) const {
  std::vector<SequentialAccesses> all;
  if (source_ == nullptr || !source_->sequential.contains({workgroup, wave})) return all;
  const auto address_of = [&](SequentialPair::Place place) {
    return dispatch_.buffer_addresses[place.buffer] + place.offset;
  };
  const auto is_contended = [&](SequentialPair::Place place) {
    const std::optional<Sharing> sharing = sharing_at(address_of(place));
    return sharing > Sharing::Ordered && sharing < Sharing::Unordered;
  };
  for (const auto& [lane, write, read, has_device_scope, updates] :
       source_->sequential.at({workgroup, wave})) {
    if ((has_device_scope || ledger_.caches.are_waves_apart()) && is_contended(write) && is_contended(read))
      all.push_back({lane, address_of(write), address_of(read),
                     has_device_scope ? Distance::Device : Distance::Workgroup, updates});
  }
  return all;
}

// The read must find what memory holds once the write is complete.
void Conflicts::check_sequential_read(const Touch& touch, const SequentialAccesses& pair) {
  const Event& write = *pair.event;
  Conflict conflict{&kSequentialOrder, write.site, touch.site, lane_bit(touch.lane)};
  if (write.landed == kNever) return raise(conflict);
  const u8 exposed =
      ledger_.caches.hit_by(*touch.site.instruction) & ledger_.caches.out_of_reach(pair.distance);
  for (const Cache cache : {kNearCache, kFarCache, kScalarCache}) {
    if ((exposed & cache) != 0 &&
        ledger_.causality.latest(touch.view.clean_in(cache), ledger_.owner_of(write.site), write.issued) == 0)
      conflict.caches |= cache;
  }
  if (conflict.caches != 0) raise(conflict);
}

Conflicts::Gap Conflicts::gap_to(const Event& store, const Touch& touch) {
  const Instruction& load = *touch.site.instruction;
  const Distance distance = distance_between(store.site, touch.site);
  const bool is_scalar = load.format == Format::Smem;
  const u8 exposed = ledger_.caches.hit_by(load) & ledger_.caches.out_of_reach(distance);
  const auto progress_at = [&](Moment moment) {
    return ledger_.progress(store, moment, distance, is_scalar);
  };
  if (const Progress progress = progress_at(touch.view.head); progress != Progress::Complete) {
    if (is_scalar && progress == Progress::InFlight && distance != Distance::Device)
      return {&kStaleScalarCache};
    return {rule_of(progress, store), progress == Progress::Unknown ? exposed : u8{0}};
  }
  u8 stale = 0;
  for (const Cache cache : {kNearCache, kFarCache, kScalarCache}) {
    if ((exposed & cache) != 0 && progress_at(touch.view.clean_in(cache)) != Progress::Complete)
      stale |= cache;
  }
  if (stale != 0) return {(stale & kScalarCache) != 0 ? &kStaleScalarCache : &kNoInvalidation, stale};
  if (exposed == (kNearCache | kFarCache) &&
      progress_at(touch.view.clean[View::kNearAfterFar]) != Progress::Complete)
    return {&kInvalidationOrder, kNearCache};
  return {};
}

// A launch starts with empty caches, so some load must be able to bring the line in before the store, and
// after the reader's last invalidation.
u8 Conflicts::caches_with_old_line(const Event& store, const Touch& touch, Gap gap) {
  u8 caches = 0;
  for (const u32 number : ledger_.line_fillers(touch.address)) {
    if (number == 0) continue;
    const Event& filler = ledger_.events[number];
    const Distance distance = distance_between(store.site, filler.site);
    const bool is_scalar = filler.site.instruction->format == Format::Smem;
    if (ledger_.progress(store, filler.knew, distance, is_scalar) == Progress::Complete) continue;
    const u8 filled =
        gap.caches & ledger_.caches.hit_by(*filler.site.instruction) & ledger_.caches.out_of_reach(distance);
    for (const Cache cache : {kNearCache, kFarCache, kScalarCache}) {
      if ((filled & cache) != 0 &&
          ledger_.causality.latest(touch.view.clean_in(cache), ledger_.owner_of(filler.site),
                                   filler.issued) == 0)
        caches |= cache;
    }
  }
  return caches;
}

Conflicts::Gap Conflicts::gap_to(u32 store, const Touch& touch) {
  if (store == 0) return {};
  const Event& event = ledger_.events[store];
  const bool mixes_caches =
      touch.site.instruction->format == Format::Smem && event.site.instruction->format != Format::Smem;
  if (distance_between(event.site, touch.site) == Distance::Wave && !mixes_caches) return {};
  if (last_read_.store != store || !is_same(last_read_.site, touch.site))
    last_read_ = {store, touch.site, gap_to(event, touch)};
  return last_read_.gap;
}

void Conflicts::check_read(const Touch& touch, Cell& cell) {
  if (cell.store == 0) return;
  const bool is_update = touch.site.instruction->is_atomic();
  const std::optional<Sharing> sharing = sharing_at(touch.address);
  has_seen_flags_ |= sharing > Sharing::Ordered;
  if (sharing == Sharing::Collected) check_collecting_update(touch, cell);
  if (sharing == Sharing::Ordered ||
      (sharing > Sharing::Ordered && sharing <= Sharing::Updated && !is_update)) {
    for (const u32 write : cell.earlier_writes) check_read_of_data(touch, write, *sharing);
    if (cell.store != cell.earlier_writes[0] && !is_beside_last_atomic(touch, cell))
      check_read_of_data(touch, cell.store, *sharing);
    return;
  }
  // Atomics meet in L2, in whatever order.
  if (is_update && cell.store != cell.earlier_writes[0]) return;
  const Gap gap = gap_to(cell.store, touch);
  if (gap.rule == &kGlobalRace) return check_unordered_read(touch, cell, gap.caches);
  if (gap.rule != nullptr && !is_update) check_ordered_read(touch, cell, gap);
}

// Only the end of the run shows which update is the last.
void Conflicts::check_collecting_update(const Touch& touch, const Cell& cell) {
  if (is_same(ledger_.events[cell.store].site, touch.site)) return;
  early_collectors_.erase(touch.address);
  if (!touch.site.instruction->is_atomic()) return;
  for (const u32 write : {cell.store, cell.earlier_writes[1], cell.earlier_writes[2]}) {
    if (const Gap gap = gap_to(write, touch); gap.rule != nullptr)
      early_collectors_.try_emplace(
          touch.address, Conflict{gap.rule, ledger_.events[write].site, touch.site, lane_bit(touch.lane)});
  }
}

// The IR orders every load of these bytes after every write.
void Conflicts::check_read_of_data(const Touch& touch, u32 store, Sharing sharing) {
  const Gap gap = gap_to(store, touch);
  if (gap.rule == nullptr) return;
  const Conflict conflict{gap.rule, ledger_.events[store].site, touch.site, lane_bit(touch.lane), gap.caches};
  if (gap.rule == &kInvalidationOrder && caches_with_old_line(ledger_.events[store], touch, gap) == 0) {
    if (sharing == Sharing::Ordered) raise(conflict, Alarm::Weight::Note);
    return;
  }
  std::array<u8, 4> wrong{};
  std::ranges::transform(touch.content, &wrong[touch.address % ledger_.cell_bytes],
                         [](u8 byte) -> u8 { return ~byte; });
  suspect({conflict, {.site = touch.site}, Suspect::Proof::Use}, touch, wrong.data());
}

// A store that the reader's own wave has loaded is no longer on its way.
bool Conflicts::has_seen(const Touch& touch, const Cell& cell) const {
  return std::ranges::any_of(cell.loads, [&](u32 number) {
    const Event& load = ledger_.events[number];
    return number != 0 && distance_between(load.site, touch.site) == Distance::Wave &&
           load.landed != kNever &&
           distance_between(ledger_.events[cell.store].site, load.site) != Distance::Wave;
  });
}

// The reader has heard from the writer since the store, but may find the old value all the same.
void Conflicts::check_ordered_read(const Touch& touch, const Cell& cell, Gap gap) {
  const Event& store = ledger_.events[cell.store];
  const std::optional<Sharing> sharing = sharing_at(touch.address);
  const bool is_own = distance_between(store.site, touch.site) == Distance::Wave;
  const Conflict conflict{gap.rule,   store.site,
                          touch.site, lane_bit(touch.lane),
                          gap.caches, sharing && is_own ? SourceFault::None : fault_of(*gap.rule, sharing)};
  if (gap.caches != 0 && (!sharing || gap.rule == &kInvalidationOrder)) {
    gap.caches = caches_with_old_line(store, touch, gap);
    if (gap.caches == 0) return;
  }
  if (gap.caches == 0 && (cell.is_polled || has_seen(touch, cell))) return;
  suspect({conflict,
           {.site = touch.site, .stale_cache = outermost(gap.caches)},
           Suspect::Proof::Change,
           hang_fault_of(sharing)},
          touch, cell.before_store.data());
}

// A flag may go through several values, of which only the first keeps its reader waiting.
const u8* Conflicts::value_to_wait_on(const Touch& touch, const Cell& cell) {
  const Event& first = ledger_.events[cell.first_store];
  const bool may_be_unseen =
      distance_between(first.site, touch.site) != Distance::Wave &&
      ledger_.causality.latest(touch.view.head, ledger_.owner_of(first.site), first.issued) == 0;
  const bool has_changed = !std::equal(touch.content.begin(), touch.content.end(),
                                       &cell.initial[touch.address % ledger_.cell_bytes]);
  return (may_be_unseen && has_changed ? cell.initial : cell.before_store).data();
}

// Either this is how the reader hears from the writer, or it is a race.
void Conflicts::check_unordered_read(const Touch& touch, Cell& cell, u8 caches) {
  const Event& store = ledger_.events[cell.store];
  const Instruction& load = *touch.site.instruction;
  const Instruction& writer = *store.site.instruction;
  const std::optional<Sharing> sharing = sharing_at(touch.address);
  // Compilers make atomics that hardware lacks out of a plain load and a compare-and-swap loop.
  const bool may_be_flag = sharing > Sharing::None ? sharing > Sharing::Updated
                                                   : load.is_coherent() || writer.opcode->memory.compares;
  Conflict conflict{&kGlobalRace,         store.site, touch.site,
                    lane_bit(touch.lane), caches,     fault_of(kGlobalRace, sharing)};
  cell.is_polled |= caches == 0;
  if (may_be_flag && distance_between(store.site, touch.site) == Distance::Device &&
      ledger_.caches.may_hide_flag(writer)) {
    Conflict flag = conflict;
    flag.rule = &kFlagStaysDirty;
    flag.source_fault = hang_fault_of(sharing);
    dirty_flags_.try_emplace(cell.store, flag, ledger_.causality.now());
    if (sharing != Sharing::Polled && !load.is_atomic())
      suspect({flag, {.site = touch.site, .is_lasting = true}, Suspect::Proof::Hang, flag.source_fault},
              touch, cell.before_store.data());
  }
  if (load.is_atomic() || (may_be_flag && caches == 0)) return;
  suspect({conflict,
           {.site = touch.site, .stale_cache = outermost(caches)},
           may_be_flag && sharing != Sharing::Unordered ? Suspect::Proof::Hang : Suspect::Proof::Change,
           hang_fault_of(sharing)},
          touch, may_be_flag ? value_to_wait_on(touch, cell) : cell.before_store.data());
}

void Conflicts::check_write(const Touch& touch, const Cell& cell) {
  // Only the IR tells a counter's first value from a lock's.
  const u32 plain = source_ != nullptr && cell.earlier_writes[0] != cell.store ? cell.earlier_writes[0] : 0;
  for (const u32 earlier : {plain, cell.store, cell.loads[0], cell.loads[1]}) {
    if (earlier != 0 && distance_between(ledger_.events[earlier].site, touch.site) != Distance::Wave)
      check_overwrite(touch, earlier, cell);
  }
}

void Conflicts::check_overwrite(const Touch& touch, u32 earlier, const Cell& cell) {
  const Event& event = ledger_.events[earlier];
  const Instruction& first = *event.site.instruction;
  const Instruction& second = *touch.site.instruction;
  const std::optional<Sharing> sharing = sharing_at(touch.address);
  if (sharing > Sharing::Updated || (first.is_atomic() && second.is_atomic())) return;
  const bool is_load = first.opcode->memory.kind == MemoryOperation::Kind::Load;
  // Where the IR does not say that these bytes are data, they may be a flag, a lock or a loop's first guess.
  const bool may_be_flag = cell.is_polled || first.is_coherent() || second.opcode->memory.compares ||
                           (second.is_atomic() ? !is_load && second.result : second.is_coherent());
  if (sharing <= Sharing::None && (may_be_flag || (earlier == cell.store && has_seen(touch, cell)))) return;
  const Progress progress =
      ledger_.progress(event, touch.view.head, distance_between(event.site, touch.site), false);
  const Rule* rule = is_load && progress == Progress::InFlight ? &kLoadAtRelease : rule_of(progress, event);
  if (rule == nullptr) return;
  const Conflict conflict{rule, event.site, touch.site, lane_bit(touch.lane), 0, fault_of(*rule, sharing)};
  const std::array<u8, 4> now = [&] {
    std::array<u8, 4> bytes{};
    std::ranges::copy(touch.content, bytes.begin() + touch.address % ledger_.cell_bytes);
    return bytes;
  }();
  suspect({conflict,
           {.site = is_load ? event.site : touch.site, .is_of_write = !is_load},
           Suspect::Proof::Change,
           conflict.source_fault},
          touch, now.data());
}

void Conflicts::raise(const Conflict& conflict, Alarm::Weight weight) {
  if (!raised_.emplace(pair_of(conflict), weight).second) return;
  Alarm alarm = alarm_of(conflict, dispatch_);
  alarm.weight = weight;
  alarms_.raise(std::move(alarm));
}

void Conflicts::suspect(Suspect suspect, const Touch& touch, const u8* old) {
  if (suspect.proof != Suspect::Proof::Hang && alarms_.ignores(*suspect.conflict.rule)) return;
  auto open = std::ranges::find_if(open_, [&](const OpenSuspect& one) {
    return pair_of(one.suspect.conflict) == pair_of(suspect.conflict) &&
           is_same(one.suspect.reordering.site, suspect.reordering.site) &&
           one.suspect.conflict.source_fault == suspect.conflict.source_fault &&
           one.suspect.proof == suspect.proof;
  });
  if (open == open_.end()) {
    const bool is_of_earlier_load = !is_same(suspect.reordering.site, touch.site);
    open = open_.insert(open, {.suspect = std::move(suspect), .takes_new_values = is_of_earlier_load});
  }
  open->suspect.conflict.lanes |= lane_bit(touch.lane);
  for (size_t i = 0; i < touch.content.size(); ++i) {
    open->suspect.reordering.bytes.push_back(
        {touch.address + i, old[(touch.address + i) % ledger_.cell_bytes]});
    open->content.push_back(&touch.content[i]);
  }
}

// The order of two accesses is no matter where the value is the same either way.
void Conflicts::keep_open_suspects() {
  for (auto& [suspect, content, takes_new_values] : open_) {
    bool differs = suspect.proof == Suspect::Proof::Use;
    for (size_t i = 0; i < content.size(); ++i) {
      u8& value = suspect.reordering.bytes[i].value;
      differs |= value != *content[i];
      if (takes_new_values) value = *content[i];
    }
    if (!differs) continue;
    std::vector<Suspect>& kept = suspects_[pair_of(suspect.conflict)];
    if (kept.size() == kSuspectsOfAPair) kept.pop_back();
    kept.push_back(std::move(suspect));
  }
  open_.clear();
}

std::vector<Suspect> Conflicts::take_suspects(bool is_whole_run) {
  for (const auto& [address, conflict] : early_collectors_) {
    if (is_whole_run) raise(conflict);
  }
  std::set<std::tuple<u64, unsigned, u64>> never_written_back;
  for (const auto& [store, flag] : dirty_flags_) {
    const auto& [conflict, seen] = flag;
    if (ledger_.is_ever_written_back(ledger_.events[store], conflict.later, seen)) continue;
    never_written_back.emplace(conflict.earlier.workgroup, conflict.earlier.wave, conflict.earlier.clock);
    if (conflict.source_fault == SourceFault::None) raise(conflict);
  }
  std::vector<Suspect> all;
  for (auto& [pair, some] : suspects_) {
    for (Suspect& one : some) {
      const Site& store = one.conflict.earlier;
      if (!one.reordering.is_lasting ||
          never_written_back.contains({store.workgroup, store.wave, store.clock}))
        all.push_back(std::move(one));
    }
  }
  return all;
}

}  // namespace lanediff::order
