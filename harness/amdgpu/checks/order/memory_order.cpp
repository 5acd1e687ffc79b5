#include "checks/order/memory_order.h"

#include <algorithm>
#include <utility>

#include "checks/order/conflicts.h"
#include "checks/wait_counters.h"

namespace lanediff::order {
namespace {

// The IR interpreter reverses no more than this many, so only there has it seen that the source has no race.
constexpr u64 kMostWorkgroupsToReverse = 16;
// In reverse, most of them may have to wait.
constexpr u64 kStepsForWaiting = 1 << 22;

struct Pending {
  PendingAccess access;
  Event* event = nullptr;
  // What its wave learns once it has landed.
  View news;
  bool is_lds_store = false;
  bool has_met_fence = false;
};

struct WaveState {
  View view;
  // What it tells the others at the coming barrier.
  std::optional<View> at_signal;
  // It has issued or completed something since its last moment.
  bool has_moved = false;
  std::deque<Pending> pending;
  // Of the instruction that is running.
  PendingAccess access;
  u32 event = 0;
  // The last access may be an acquiring load, so an invalidation now need not be a releasing fence's.
  bool may_be_acquiring = false;
  Moment invalidated = 0;
  std::vector<SequentialAccesses> sequential;
};

// Since the last barrier, which has told all that there is to know of earlier ones.
struct LdsWrite {
  // It is issued when its wave first writes to global memory ahead of it. Until then LDS keeps its own order.
  Event event;
  View view;
};

// Follows what the waves of one workgroup wait for, and what they tell each other and other workgroups.
class Tracer final : public Observer {
 public:
  Tracer(const Dispatch& dispatch, Ledger& ledger, Conflicts& conflicts)
      : dispatch_(dispatch),
        ledger_(ledger),
        causality_(ledger.causality),
        conflicts_(conflicts),
        counters_(dispatch) {}

  void workgroup_started() override {
    waves_.assign(dispatch_.waves_per_workgroup, {});
    lds_.assign(align_up(dispatch_.lds_bytes, kLoadPadding) / 4, 0);
    lds_writes_.clear();
    first_lds_write_ = 1;
  }

  void wave_started(const Wave& wave, std::span<const PresetRegister>) override {
    workgroup_ = waves_[wave.index].view.workgroup = wave.workgroup;
    waves_[wave.index].sequential = conflicts_.sequential_accesses(wave.workgroup, wave.index);
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    conflicts_.end_instruction();
    const Instruction& last = block.last();
    if (last.opcode == nullptr || ledger_.is_full()) return;
    WaveState& state = waves_[wave.index];
    for (const Instruction& instruction : block.instructions) {
      if (instruction.opcode->control == Control::Wait)
        land(state, counters_.counts_of(instruction, instruction.sources[0].uniform(wave.registers)));
    }
    if (last.opcode->control == Control::End) land(state, {});
    if (last.opcode->arrives_at_barrier()) arrive(wave);
    if (!is_memory(last.format)) return;
    state.access = counters_.issue(last, &wave.registers);
    state.event = 0;
    for (Pending& pending : state.pending) pending.access.grow_older(state.access, counters_.limits);
    // Flat accesses may land in any order, so nothing else bounds how many are in flight.
    land(state, state.pending.size() > 3 * counters_.limits[kVmCount] ? Counts{} : counters_.limits);
    if (last.opcode->memory.kind == MemoryOperation::Kind::None) return keep_caches(wave, last);
    if (last.format != Format::Smem)
      state.may_be_acquiring = last.format == Format::Ds || (last.result && last.is_coherent());
  }

  void barrier_released() override {
    if (ledger_.is_full()) return;
    View all{workgroup_};
    // Since its signal, a wave may have done what the others do not hear of.
    std::vector<bool> has_run_on(waves_.size());
    for (unsigned wave = 0; wave < waves_.size(); ++wave) {
      const View now = told_by(wave);
      const View told = std::exchange(waves_[wave].at_signal, {}).value_or(now);
      has_run_on[wave] = told.head != now.head || told.clean != now.clean;
      add_news(all, told);
    }
    for (unsigned wave = 0; wave < waves_.size(); ++wave) {
      View& view = waves_[wave].view;
      const View own = std::exchange(view, all);
      for (unsigned i = 0; i < own.clean.size(); ++i)
        view.clean[i] = is_shared(i) ? all.clean[i] : own.clean[i];
      if (has_run_on[wave]) add_news(view, own);
    }
    if (std::ranges::count(has_run_on, true) == 0) last_barrier_ = causality_.now();
    first_lds_write_ += lds_writes_.size();
    lds_writes_.clear();
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (ledger_.is_full()) return;
    if (access.space == Access::Space::Global) access_global(wave, instruction, access);
    if (access.space == Access::Space::Lds && waves_.size() > 1) access_lds(wave, instruction, access);
  }

 private:
  bool is_shared(unsigned clean_index) const {
    return !ledger_.caches.are_waves_apart() || 1U << clean_index == kFarCache;
  }

  const View& told_by(unsigned wave) {
    WaveState& state = waves_[wave];
    if (std::exchange(state.has_moved, false))
      state.view.head = causality_.add(ledger_.owner_of({workgroup_, wave}), state.view.head);
    return state.view;
  }

  // One wave's invalidation serves those that share the cache, once they have heard from it.
  void add_news(View& view, const View& news) {
    view.head = causality_.join(view.head, news.head);
    for (unsigned i = 0; news.workgroup == view.workgroup && i < view.clean.size(); ++i) {
      if (is_shared(i)) view.clean[i] = causality_.join(view.clean[i], news.clean[i]);
    }
  }

  bool is_news(const View& told) const { return told.workgroup != workgroup_ || told.head >= last_barrier_; }

  void land(WaveState& state, const Counts& counts) {
    for (Pending& pending : state.pending) {
      pending.access.wait(counts);
      if (!pending.access.is_done()) continue;
      if (pending.event != nullptr) complete(state, *pending.event);
      add_news(state.view, pending.news);
    }
    std::erase_if(state.pending, [](const Pending& pending) { return pending.access.is_done(); });
  }

  void complete(WaveState& state, Event& event) {
    event.landed = std::min(event.landed, causality_.now());
    state.has_moved |= event.issued != 0;
  }

  void arrive(const Wave& wave) {
    WaveState& state = waves_[wave.index];
    state.at_signal = told_by(wave.index);
    state.may_be_acquiring = false;
    // Another rule has those to LDS.
    std::erase_if(state.pending, [](const Pending& pending) { return pending.is_lds_store; });
    for (const Pending& pending : state.pending) {
      if (pending.event != nullptr) pending.event->was_at_barrier = true;
    }
  }

  u32 add_event(const Wave& wave, const Instruction& instruction) {
    WaveState& state = waves_[wave.index];
    if (state.event != 0) return state.event;
    state.event = ledger_.events.size();
    Event& event =
        ledger_.events.emplace_back(Event{wave.site(instruction), state.view.head, causality_.now()});
    PendingAccess in_flight = state.access;
    if (instruction.format == Format::Flat) in_flight.complete(kLgkmCount);
    state.pending.push_back({in_flight, &event, {workgroup_}});
    state.has_moved = true;
    return state.event;
  }

  void keep_caches(const Wave& wave, const Instruction& instruction) {
    WaveState& state = waves_[wave.index];
    const u8 invalidated = ledger_.caches.invalidated_by(instruction);
    const bool writes_back = ledger_.caches.writes_back(instruction);
    for (Pending& pending : state.pending)
      pending.has_met_fence |= writes_back || (invalidated != 0 && !state.may_be_acquiring);
    if (writes_back) {
      told_by(wave.index);
      ledger_.add_write_back(add_event(wave, instruction));
    }
    if (invalidated == 0) return;
    View& view = state.view;
    const Moment now = told_by(wave.index).head;
    for (const unsigned index : LanesOf(invalidated)) view.clean[index] = now;
    if ((invalidated & kNearCache) != 0) view.clean[View::kNearAfterFar] = view.clean_in(kFarCache);
    state.invalidated = causality_.now();
  }

  // What a write to global memory tells whoever reads it.
  View signal(const Wave& wave) {
    WaveState& state = waves_[wave.index];
    for (const Pending& pending : state.pending) {
      if (pending.has_met_fence && pending.event != nullptr)
        pending.event->was_at_fence |= !pending.event->was_at_barrier;
      if (!pending.is_lds_store || pending.event->issued != 0) continue;
      pending.event->issued = causality_.now();
      state.has_moved = true;
    }
    View told = told_by(wave.index);
    told.head = causality_.add(ledger_.owner_of({workgroup_, wave.index}) + 1, told.head);
    return told;
  }

  void hear(const Wave& wave, const Instruction& instruction, const View& told) {
    if (!is_news(told)) return;
    WaveState& state = waves_[wave.index];
    // The wave's later loads go through the same cache, behind this one.
    if (told.workgroup == workgroup_ && !ledger_.caches.are_waves_apart() && is_vmem(instruction.format))
      add_news(heard_, told);
    else
      add_news(state.pending.back().news, told);
  }

  void note_filler(std::span<u32> fillers, const WaveState& state) {
    const Event& load = ledger_.events[state.event];
    const auto serves = [&](u32 number) {
      const Event& other = ledger_.events[number];
      return number != 0 && distance_between(other.site, load.site) == Distance::Wave &&
             other.issued >= state.invalidated &&
             ledger_.caches.hit_by(*other.site.instruction) == ledger_.caches.hit_by(*load.site.instruction);
    };
    if (std::ranges::none_of(fillers, serves)) *std::ranges::min_element(fillers) = state.event;
  }

  // The views of one access: the last that it has heard, and the last that it has told after which.
  struct Exchange {
    u32 heard = 0;
    u32 own = 0;
    u32 continued = 0;
    u32 told = 0;
    u64 filled_line = 0;
  };

  void read(const Wave& wave, const Touch& touch, Cell& cell, Exchange& exchange) {
    const Instruction& instruction = *touch.site.instruction;
    const WaveState& state = waves_[wave.index];
    // A spin learns nothing new until the next store.
    const auto is_same_load = [&](u32 number) {
      const Site& site = ledger_.events[number].site;
      return site.instruction == &instruction && distance_between(site, touch.site) == Distance::Wave &&
             (number == state.event || ledger_.events[number].landed != kNever);
    };
    if (const auto same = std::ranges::find_if(cell.loads, is_same_load);
        same != cell.loads.end() && cell.store != 0) {
      *same = state.event;
      return;
    }
    conflicts_.check_read(touch, cell);
    if (cell.view != 0 && std::exchange(exchange.heard, cell.view) != cell.view &&
        cell.store != state.event &&
        (ledger_.events[cell.store].site.instruction->is_atomic() ||
         distance_between(ledger_.events[cell.store].site, touch.site) != Distance::Wave))
      hear(wave, instruction, ledger_.views[cell.view]);
    if (instruction.is_atomic()) return;
    if (cell.loads[0] != 0 &&
        distance_between(ledger_.events[cell.loads[0]].site, touch.site) != Distance::Wave)
      cell.loads[1] = cell.loads[0];
    cell.loads[0] = state.event;
    const std::span<u32> fillers = ledger_.line_fillers(touch.address);
    const auto line = std::bit_cast<std::uintptr_t>(fillers.data());
    if (std::exchange(exchange.filled_line, line) != line && ledger_.caches.hit_by(instruction) != 0)
      note_filler(fillers, state);
  }

  void write(const Wave& wave, const Touch& touch, Cell& cell, Exchange& exchange) {
    const u32 event = waves_[wave.index].event;
    if (cell.store == event) return;
    conflicts_.check_write(touch, cell);
    if (exchange.own == 0) {
      exchange.told = exchange.own = ledger_.views.size();
      ledger_.views.push_back(signal(wave));
    }
    // An atomic continues a release sequence.
    const u32 continued = touch.site.instruction->is_atomic() ? cell.view : 0;
    if (std::exchange(exchange.continued, continued) != continued) {
      View both = ledger_.views[exchange.own];
      add_news(both, ledger_.views[continued]);
      exchange.told = ledger_.views.size();
      ledger_.views.push_back(both);
    }
    if (!touch.site.instruction->is_atomic()) {
      cell.earlier_writes = {event};
    } else if (cell.store != 0 && cell.store != cell.earlier_writes[0] &&
               !conflicts_.is_beside_last_atomic(touch, cell)) {
      const Distance distance = distance_between(ledger_.events[cell.store].site, touch.site);
      if (distance != Distance::Wave) cell.earlier_writes[static_cast<size_t>(distance)] = cell.store;
    }
    cell.store = event;
    cell.view = exchange.told;
    cell.loads = {};
    cell.is_polled = false;
    std::copy_n(touch.content.data() - touch.address % ledger_.cell_bytes, ledger_.cell_bytes,
                cell.before_store.begin());
    if (cell.first_store != 0) return;
    cell.first_store = event;
    cell.initial = cell.before_store;
  }

  void check_sequence(WaveState& state, const Touch& touch, const Access& access) {
    for (SequentialAccesses& pair : state.sequential) {
      if (pair.lane != touch.lane || pair.is_checked) continue;
      if (pair.event == nullptr) {
        if (access.writes() && touch.address == pair.write) pair.event = &ledger_.events[state.event];
      } else if (access.reads() && touch.address == pair.read && (access.writes() || !pair.updates) &&
                 pair.event != &ledger_.events[state.event]) {
        pair.is_checked = true;
        conflicts_.check_sequential_read(touch, pair);
      }
    }
  }

  void access_global(const Wave& wave, const Instruction& instruction, const Access& access) {
    WaveState& state = waves_[wave.index];
    Exchange exchange;
    heard_ = {workgroup_};
    // A scalar load is held against its own wave's stores too.
    const View view = instruction.format == Format::Smem ? told_by(wave.index) : state.view;
    for (const unsigned lane : LanesOf(access.lanes)) {
      const u64 first = access.addresses[lane];
      for (u64 at = first, next = 0; at < first + access.bytes; at = next) {
        next = std::min(first + access.bytes, align_up(at + 1, ledger_.cell_bytes));
        Cell* cell = ledger_.cell_at(at);
        if (cell == nullptr) continue;
        add_event(wave, instruction);
        const Touch touch{
            wave.site(instruction), view, lane, at, {access.content(lane) + (at - first), next - at}};
        check_sequence(state, touch, access);
        if (access.reads()) read(wave, touch, *cell, exchange);
        if (access.writes()) write(wave, touch, *cell, exchange);
      }
    }
    add_news(state.view, heard_);
  }

  LdsWrite* lds_write(u32 number) {
    return number >= first_lds_write_ ? &lds_writes_[number - first_lds_write_] : nullptr;
  }

  void read_lds(const Wave& wave, const Instruction& instruction, const LdsWrite& write, unsigned lane) {
    WaveState& state = waves_[wave.index];
    const Event& store = write.event;
    const u64 owner = ledger_.owner_of(store.site);
    if (store.issued != 0 && conflicts_.has_source() && !instruction.is_atomic() &&
        causality_.latest(state.view.head, owner, store.issued) != 0 &&
        causality_.latest(state.view.head, owner, store.landed) == 0)
      conflicts_.raise(
          {&kAtFlag, store.site, wave.site(instruction), lane_bit(lane), 0, SourceFault::RelaxedFlag});
    if (is_news(write.view)) add_news(heard_, write.view);
  }

  void access_lds(const Wave& wave, const Instruction& instruction, const Access& access) {
    WaveState& state = waves_[wave.index];
    // Nothing tells an atomic load from a plain one in LDS.
    state.may_be_acquiring = true;
    heard_ = {workgroup_};
    LdsWrite* own = nullptr;
    if (access.writes()) {
      for (const Pending& pending : state.pending) {
        if (pending.is_lds_store && pending.event->issued != 0) complete(state, *pending.event);
      }
      own = &lds_writes_.emplace_back(LdsWrite{{wave.site(instruction)}, told_by(wave.index)});
      if (instruction.format == Format::Ds) state.pending.push_back({state.access, &own->event, {}, true});
    }
    const u32 number = first_lds_write_ + lds_writes_.size() - 1;
    u32 previous = number + !access.writes();
    for (const unsigned lane : LanesOf(access.lanes)) {
      for (u64 at = access.addresses[lane] / 4;
           at * 4 < access.addresses[lane] + access.bytes && at < lds_.size(); ++at) {
        const LdsWrite* last =
            access.reads() && std::exchange(previous, lds_[at]) != lds_[at] ? lds_write(lds_[at]) : nullptr;
        if (last != nullptr && last != own) {
          if (last->event.site.wave != wave.index || last->event.site.instruction->is_atomic())
            read_lds(wave, instruction, *last, lane);
          if (own != nullptr) add_news(own->view, last->view);
        }
        if (own != nullptr) lds_[at] = number;
      }
    }
    PendingAccess in_flight = state.access;
    in_flight.complete(kVmCount);
    in_flight.complete(kVsCount);
    if (heard_.head != 0) state.pending.push_back({in_flight, nullptr, heard_});
  }

  const Dispatch& dispatch_;
  Ledger& ledger_;
  Causality& causality_;
  Conflicts& conflicts_;
  const WaitCounters counters_;
  u64 workgroup_ = 0;
  std::vector<WaveState> waves_;
  Moment last_barrier_ = 0;
  // By the access that is being made.
  View heard_;
  // For each dword, the number of its last write.
  std::vector<u32> lds_;
  std::deque<LdsWrite> lds_writes_;
  u32 first_lds_write_ = 1;
};

// Code may reach bytes that the IR keeps apart with one wide access.
bool splits_dwords(const SourceOrder& source) {
  return std::ranges::any_of(source.bytes, [](const std::vector<Sharing>& bytes) {
    for (size_t at = 0; at < bytes.size(); ++at) {
      if (bytes[at] != bytes[at / 4 * 4]) return true;
    }
    return false;
  });
}

}  // namespace

std::vector<Trace> trace_memory_order(const Dispatch& dispatch, const StepLimits& limits,
                                      SharingMap::Pages pages, const SourceOrder* source, Alarms& alarms) {
  pages.has_narrow_access |= source != nullptr && splits_dwords(*source);
  std::vector<Trace> traces;
  const auto sees_flags = [&](const Disturbance& schedule, const StepLimits& steps) {
    Ledger ledger(dispatch, pages);
    Conflicts conflicts(dispatch, ledger, source, alarms);
    Run run = run_on_emulator(dispatch, {schedule, steps, one_observer<Tracer>(dispatch, ledger, conflicts)});
    std::vector<Suspect> suspects = conflicts.take_suspects(run.finished() && !ledger.is_full());
    traces.push_back({schedule, std::move(run), std::move(suspects), ledger.is_full()});
    return conflicts.has_seen_flags();
  };
  // Which hand-overs take place depends on who gets to a flag first.
  if (sees_flags({}, limits) && volume(dispatch.launch.grid) <= kMostWorkgroupsToReverse) {
    sees_flags(kReversed,
               {limits.workgroup, std::min(limits.launch, 2 * traces[0].run.steps + kStepsForWaiting)});
    std::erase_if(traces.back().suspects,
                  [](const Suspect& one) { return one.conflict.source_fault != SourceFault::None; });
    if (!traces.back().run.finished()) traces.pop_back();
  }
  return traces;
}

}  // namespace lanediff::order
