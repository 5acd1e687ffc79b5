// The emulator finishes every memory instruction at once. This keeps count of what hardware might still have
// in flight, and objects when the code relies on it.

#include <fmt/core.h>
#include <algorithm>

#include "checks/block_footprints.h"
#include "checks/block_table.h"
#include "checks/checkers.h"
#include "checks/in_flight.h"
#include "checks/wait_rules.h"

namespace lanediff {
namespace {

using namespace waits;

// An index out of range gives poison, which correct code may compute and drop. It reaches any register at
// all.
bool is_indexed(const Wave& wave, const Instruction& instruction) {
  const bool uses_m0 = (is_relative_move(instruction) && !is_memory(instruction.format)) ||
                       (is_valu(instruction.format) && (wave.registers.mode & mode::kGprIndexing) != 0);
  return uses_m0 && (is_salu(instruction.format) ? wave.registers.scalars[kM0]
                                                 : bits(wave.registers.scalars[kM0], 7, 0)) != 0;
}

// Flat stores complete in any order, so nothing else bounds how many are remembered.
constexpr size_t kMaxLdsStores = 128;

struct StoreAtBarrier {
  Lanes addresses;
  LdsStore store;
  unsigned wave;
  std::string wait;
};

class MissingWaitChecker final : public Observer {
 public:
  MissingWaitChecker(const Dispatch& dispatch, Alarms& alarms)
      : subtarget_(dispatch.subtarget()),
        alarms_(alarms),
        counters_(dispatch),
        waves_(dispatch.waves_per_workgroup) {}

  bool watches_space(Access::Space space) const override { return space == Access::Space::Lds; }

  void workgroup_started() override {
    arriving_.clear();
    unordered_.clear();
  }

  void wave_started(const Wave& wave, std::span<const PresetRegister>) override {
    InFlight& flight = waves_[wave.index];
    flight.loads.clear();
    flight.ds_stores.clear();
    flight.lds_stores.clear();
    flight.footprint = 0;
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    InFlight& flight = waves_[wave.index];
    const Instruction& last = block.last();
    const bool is_idle = flight.loads.empty() && flight.ds_stores.empty() && flight.lds_stores.empty() &&
                         !is_memory(last.format);
    set_idle(wave, is_idle);
    if (is_idle || last.opcode == nullptr) return;
    if (is_memory(last.format)) flight.pending = counters_.issue(last, &wave.registers);
    walk(wave, flight, block);
    if (is_memory(last.format)) issue(wave, flight, last);
    if (!last.opcode->arrives_at_barrier()) return;
    const auto arrive = [&](const LdsStore& store, const Lanes& addresses) {
      arriving_.push_back({addresses, store, wave.index, counters_.needed_wait(store.pending)});
    };
    flight.ds_stores.for_each(arrive);
    for (const LdsStore& store : flight.lds_stores) arrive(store, flight.addresses[store.slot]);
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    InFlight& flight = waves_[wave.index];
    const bool is_copy = instruction.addressing.to_lds;
    for (const LdsStore& store : flight.lds_stores) {
      if (is_copy || !store.instruction->addressing.to_lds) continue;
      if (const u64 lanes = store.overlap(flight.addresses[store.slot], access)) {
        raise(kLdsCopy, wave, instruction, *store.instruction, lanes,
              fmt::format("LDS byte {} is used before the load into it has landed",
                          access.addresses[std::countr_zero(lanes)]),
              fmt::format("put `{}` before the second instruction", counters_.needed_wait(store.pending)));
      }
    }
    for (const auto& [addresses, store, storing_wave, wait] : unordered_) {
      if (const u64 lanes = storing_wave == wave.index ? 0 : store.overlap(addresses, access)) {
        raise(kBarrier, wave, instruction, *store.instruction, lanes,
              fmt::format("wave {} uses LDS byte {}, which wave {} had not finished storing when it reached "
                          "the barrier",
                          wave.index, access.addresses[std::countr_zero(lanes)], storing_wave),
              fmt::format("put `{}` before the barrier; in the source, a barrier needs its fences", wait));
      }
    }
    if (access.writes() && (is_copy || waves_.size() > 1)) remember(flight, instruction, access);
  }

  void barrier_released() override {
    unordered_.swap(arriving_);
    arriving_.clear();
  }

 private:
  void walk(const Wave& wave, InFlight& flight, const DecodedBlock& block) {
    const BlockFootprints& footprints = footprints_.at(block, counters_);
    if (!footprints.whole.is_wait && (footprints.whole.footprint & flight.footprint) == 0) return;
    const Instruction* instruction = block.instructions.data();
    for (const auto& [footprint, is_wait, counts] : footprints.entries) {
      if ((footprint & flight.footprint) != 0) check_registers(wave, flight, *instruction);
      if (is_wait) {
        // A wait that reads a register ends its block.
        wait(flight, footprint == 0 ? counts
                                    : counters_.counts_of(*instruction,
                                                          instruction->sources[0].uniform(wave.registers)));
      }
      ++instruction;
    }
  }

  // Changes what is known of each access, and drops those that are then complete.
  static void update(InFlight& flight, const auto& change) {
    const auto drop_complete = [&](auto& entries) {
      auto kept = entries.begin();
      for (auto& entry : entries) {
        change(entry.pending);
        if (entry.pending.is_done()) continue;
        if (&*kept != &entry) *kept = entry;
        ++kept;
      }
      entries.erase(kept, entries.end());
    };
    drop_complete(flight.loads);
    drop_complete(flight.lds_stores);
  }

  static void wait(InFlight& flight, const Counts& counts) {
    update(flight, [&](PendingAccess& pending) { pending.wait(counts); });
    flight.ds_stores.wait(counts[kLgkmCount]);
    flight.footprint = 0;
    for (const Load& load : flight.loads) flight.footprint |= footprint_of(load.result);
  }

  void issue(const Wave& wave, InFlight& flight, const Instruction& instruction) {
    update(flight, [&](PendingAccess& earlier) { earlier.grow_older(flight.pending, counters_.limits); });
    flight.ds_stores.grow_older(flight.pending, counters_.limits[kLgkmCount]);
    const u64 lanes = instruction.format == Format::Smem ? ~u64{0} : wave.registers.exec();
    if (!instruction.result || lanes == 0) return;
    flight.loads.push_back({flight.pending, &instruction, instruction.result.registers(),
                            counters_.loads_hold_all_lanes ? ~u64{0} : lanes});
    flight.footprint |= footprint_of(instruction.result.registers());
  }

  static void remember(InFlight& flight, const Instruction& instruction, const Access& access) {
    LdsStore made{flight.pending, &instruction, access.lanes, access.bytes, access.survey->extent};
    if (instruction.format == Format::Ds) return flight.ds_stores.add(made, access.survey->offsets);
    if (flight.lds_stores.size() == kMaxLdsStores) flight.lds_stores.erase(flight.lds_stores.begin());
    std::array<u64, kMaxLdsStores / 64> taken{};
    for (const LdsStore& store : flight.lds_stores) taken[store.slot / 64] |= u64{1} << store.slot % 64;
    made.slot = std::countr_one(taken[0]) + (~taken[0] == 0 ? std::countr_one(taken[1]) : 0);
    if (made.slot == flight.addresses.size()) flight.addresses.emplace_back();
    flight.addresses[made.slot] = access.survey->offsets;
    // The part of a flat store that goes to LDS has landed once lgkmcnt says so.
    if (instruction.format == Format::Flat)
      made.pending.order[kVmCount] = made.pending.order[kVsCount] = PendingAccess::Order::Done;
    flight.lds_stores.push_back(made);
  }

  void check_registers(const Wave& wave, InFlight& flight, const Instruction& instruction) {
    for (size_t i = flight.loads.size(); i-- > 0;) {
      const Load& load = flight.loads[i];
      bool touches = false;
      for (const RegisterRange range : instruction.reads) touches |= range.overlaps(load.result);
      for (const RegisterRange range : instruction.writes) touches |= range.overlaps(load.result);
      if (touches && objects_to(wave, flight, load, instruction)) [[unlikely]]
        flight.loads.erase(flight.loads.begin() + i);
    }
  }

  // Returns true if it raised a finding, after which the load need not be watched.
  bool objects_to(const Wave& wave, const InFlight& flight, const Load& load,
                  const Instruction& instruction) {
    const bool is_scalar = !is_vector(load.result.first);
    const u64 lanes = is_scalar ? 0 : load.lanes & instruction.lanes_used(wave.registers);
    if (!is_scalar && lanes == 0) return false;
    const Rule* rule = rule_broken(counters_, *load.instruction, load.pending, instruction, flight.pending);
    if (rule == nullptr) return false;
    Alarm alarm = explain(*rule, *load.instruction, wave.site(instruction),
                          counters_.needed_wait(load.pending), subtarget_);
    const bool is_sure = !is_indexed(wave, instruction);
    alarm.weight = is_sure ? Alarm::Weight::Finding : Alarm::Weight::Note;
    alarm.lanes = lanes;
    alarms_.raise(std::move(alarm));
    return is_sure;
  }

  void raise(const Rule& rule, const Wave& wave, const Instruction& at, const Instruction& earlier, u64 lanes,
             std::string message, std::string mend) {
    alarms_.raise({.rule = &rule,
                   .site = wave.site(at),
                   .earlier = &earlier,
                   .lanes = lanes,
                   .message = std::move(message),
                   .citation = citation(earlier, subtarget_),
                   .mend = std::move(mend)});
  }

  const Subtarget& subtarget_;
  Alarms& alarms_;
  const WaitCounters counters_;
  std::vector<InFlight> waves_;
  BlockTable<BlockFootprints> footprints_;
  // Stores in flight at the coming barrier, and at the last one.
  std::vector<StoreAtBarrier> arriving_;
  std::vector<StoreAtBarrier> unordered_;
};

}  // namespace

Checker missing_wait_checker() { return checker_of<MissingWaitChecker>(waits::all_rules()); }

}  // namespace lanediff
