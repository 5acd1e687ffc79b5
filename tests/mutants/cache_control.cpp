// A cache instruction or a scope bit is redundant where one of a few plain arguments shows it. They look only
// at the order of each wave's own instructions, and at who else uses the same bytes.

#include <algorithm>
#include <set>

#include "emulator/caches.h"
#include "emulator/run.h"
#include "isa/fields/layout.h"
#include "tests/mutants/purposes.h"

namespace lanediff {
namespace {

using enum Purpose::Need;

constexpr Purpose kNoCache{Redundant, 1,
                           "a cache instruction for a cache that all waves share, or for the host"};
constexpr Purpose kNoLoad{Redundant, 2,
                          "an invalidation with no load of another cache's store before the next one"};
constexpr Purpose kNoNews{Redundant, 3, "an invalidation with nothing heard since the last one"};
constexpr Purpose kNothingDirty{Redundant, 2,
                                "a write-back with no store for another workgroup since the last one"};
constexpr Purpose kNoFlag{Redundant, 3, "a write-back with no flag before the next one"};
constexpr Purpose kInvalidates{Needed, 1, "an invalidation before a load of another cache's store"};
constexpr Purpose kWritesBack{Needed, 1, "a write-back between a store and a flag"};
constexpr Purpose kSameCaches{Redundant, 1,
                              "a scope bit that changes nothing between the waves that use those bytes"};
constexpr Purpose kSpinInvalidates{Redundant, 2,
                                   "a load's scope bit, where an invalidation follows before it loads again"};
constexpr Purpose kLaterWriteBack{
    Redundant, 2, "a store's scope bit, where a write-back follows that does not wait for its reader"};
constexpr Purpose kGuess{Redundant, 3, "the scope bit of a first guess for a compare-and-swap"};
constexpr Purpose kSpins{Needed, 1, "the scope bit of a load that waits for a flag"};
constexpr Purpose kSetsFlag{Needed, 1, "the scope bit of a store that another workgroup waits for"};

using WaveId = std::pair<u64, unsigned>;

struct Step {
  const Instruction* instruction;
  std::vector<u64> addresses;
};

// Each wave's memory instructions and barriers, and who uses each address in global memory.
struct Record {
  std::map<WaveId, std::vector<Step>> steps;
  std::map<u64, std::set<WaveId>> readers;
  std::map<u64, std::set<WaveId>> writers;
};

class Recorder final : public Observer {
 public:
  explicit Recorder(Record& record) : record_(record) {}

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    const Instruction& last = block.last();
    if (is_memory(last.format) || last.opcode->arrives_at_barrier())
      record_.steps[{wave.workgroup, wave.index}].push_back({&last});
  }

  void accessing(const Wave& wave, const Instruction&, const Access& access) override {
    if (access.space != Access::Space::Global) return;
    const WaveId id{wave.workgroup, wave.index};
    for (const unsigned lane : LanesOf(access.lanes)) {
      for (u64 at = access.addresses[lane]; at < access.addresses[lane] + access.bytes; at += 4) {
        record_.steps[id].back().addresses.push_back(at);
        if (access.reads()) record_.readers[at].insert(id);
        if (access.writes()) record_.writers[at].insert(id);
      }
    }
  }

 private:
  Record& record_;
};

bool is_barrier(const Step& step) { return step.instruction->opcode->arrives_at_barrier(); }
bool is(const Step& step, MemoryOperation::Kind kind) {
  return !step.addresses.empty() && step.instruction->opcode->memory.kind == kind;
}
// It may tell its wave of another's stores.
bool hears(const Step& step) {
  return is_barrier(step) || (step.instruction->result && step.instruction->format != Format::Smem);
}

// The compare-and-swap after it finds out if it was stale.
bool is_guess(const Step& load, const Step* end) {
  const Step* next = std::find_if(&load + 1, end, [](const Step& one) { return !one.addresses.empty(); });
  return next != end && next->instruction->opcode->memory.compares && next->addresses == load.addresses;
}

class Arguments {
 public:
  Arguments(const Dispatch& dispatch, const Disturbance& schedule) : caches_(dispatch) {
    run_on_emulator(dispatch, {.disturbance = schedule, .make_observers = one_observer<Recorder>(record_)});
  }

  // Calls `visit` with each wave, the steps before one, that step and those after it.
  template <class Visit>
  void for_each_step(Visit visit) const {
    for (const auto& [wave, steps] : record_.steps) {
      for (size_t i = 0; i < steps.size(); ++i)
        visit(*this, wave, std::span(steps).first(i), steps[i], std::span(steps).subspan(i + 1));
    }
  }

  Purpose of_invalidation(WaveId wave, std::span<const Step> before, const Step& step,
                          std::span<const Step> after) const {
    const u8 invalidated = caches_.invalidated_by(*step.instruction);
    if (invalidated == 0) return kNoCache;
    const auto repeats = [&](const Step& other) {
      return (invalidated & ~caches_.invalidated_by(*other.instruction)) == 0;
    };
    const auto reads_stale = [&](const Step& load) {
      return is(load, MemoryOperation::Kind::Load) && !is_guess(load, after.data() + after.size()) &&
             (invalidated & caches_.hit_by(*load.instruction) & out_of_reach(record_.writers, load, wave)) !=
                 0;
    };
    if (std::none_of(after.begin(), std::ranges::find_if(after, repeats), reads_stale)) return kNoLoad;
    const auto last = std::find_if(before.rbegin(), before.rend(), repeats);
    return last != before.rend() && std::none_of(before.rbegin(), last, hears) ? kNoNews : kInvalidates;
  }

  Purpose of_write_back(WaveId wave, std::span<const Step> before, const Step& step,
                        std::span<const Step> after) const {
    if (!caches_.writes_back(*step.instruction)) return kNoCache;
    const auto repeats = [&](const Step& other) { return caches_.writes_back(*other.instruction); };
    const auto is_for_others = [&](const Step& store, bool is_dirty) {
      return store.instruction->sources[kData] &&
             (is_dirty ? caches_.stays_dirty(*store.instruction)
                       : !caches_.may_hide_flag(*store.instruction)) &&
             (out_of_reach(record_.readers, store, wave) & kFarCache) != 0;
    };
    if (std::none_of(before.rbegin(), std::find_if(before.rbegin(), before.rend(), repeats),
                     [&](const Step& one) { return is_for_others(one, true); }))
      return kNothingDirty;
    return std::any_of(after.begin(), std::ranges::find_if(after, repeats),
                       [&](const Step& one) { return is_for_others(one, false); })
               ? kWritesBack
               : kNoFlag;
  }

  Purpose of_scope_bit(WaveId wave, const Step& step, const Instruction& mutant,
                       std::span<const Step> after) const {
    if (is(step, MemoryOperation::Kind::Load)) {
      const u8 exposed = caches_.hit_by(mutant) & out_of_reach(record_.writers, step, wave);
      if ((exposed & ~caches_.hit_by(*step.instruction)) == 0) return kSameCaches;
      if (is_guess(step, after.data() + after.size())) return kGuess;
      return after.empty() || !is_reloaded_only_after(step, after, exposed) ? kSpins : kSpinInvalidates;
    }
    if (!caches_.may_hide_flag(mutant) || (out_of_reach(record_.readers, step, wave) & kFarCache) == 0)
      return kSameCaches;
    const std::set<WaveId>& readers = record_.readers.at(step.addresses.front());
    const auto is_reader = [&](WaveId other) { return other.first != wave.first && readers.contains(other); };
    const auto waits = [&](const Step& one) {
      return hears(one) && !one.addresses.empty() && record_.writers.contains(one.addresses.front()) &&
             std::ranges::any_of(record_.writers.at(one.addresses.front()), is_reader);
    };
    return std::any_of(after.begin(), std::ranges::find_if(after, waits),
                       [&](const Step& one) { return caches_.writes_back(*one.instruction); })
               ? kLaterWriteBack
               : kSetsFlag;
  }

 private:
  // The caches that lie between this wave and the other users of the step's bytes.
  u8 out_of_reach(const std::map<u64, std::set<WaveId>>& users, const Step& step, WaveId wave) const {
    u8 caches = 0;
    for (const u64 address : step.addresses) {
      if (!users.contains(address)) continue;
      for (const WaveId& other : users.at(address))
        caches |= caches_.out_of_reach(other == wave               ? Distance::Wave
                                       : other.first == wave.first ? Distance::Workgroup
                                                                   : Distance::Device);
    }
    return caches;
  }

  // With no branch between the load and the invalidations, a loop has them too.
  bool is_reloaded_only_after(const Step& load, std::span<const Step> after, u8 exposed) const {
    constexpr u64 kWaitBytes = 4;
    u64 address = load.instruction->next_address();
    for (const Step& next : after) {
      if (next.instruction->address - address > kWaitBytes) break;
      address = next.instruction->next_address();
      exposed &= ~caches_.invalidated_by(*next.instruction);
    }
    return exposed == 0;
  }

  CacheHierarchy caches_;
  Record record_;
};

template <class Visit>
void for_each_step(const Dispatch& dispatch, Visit visit) {
  for (const Disturbance& schedule : kSchedules) Arguments(dispatch, schedule).for_each_step(visit);
}

}  // namespace

Purposes purposes_of_cache_instructions(const Dispatch& dispatch) {
  Purposes purposes;
  for_each_step(dispatch,
                [&](const Arguments& arguments, WaveId wave, auto before, const Step& step, auto after) {
                  const CacheOperation& cache = step.instruction->opcode->cache;
                  if (!cache.invalidates && !cache.writes_back) return;
                  serve(purposes, *step.instruction,
                        cache.invalidates ? arguments.of_invalidation(wave, before, step, after)
                                          : arguments.of_write_back(wave, before, step, after));
                });
  return purposes;
}

std::map<std::pair<u64, unsigned>, Purpose> purposes_of_scope_bits(const Dispatch& dispatch) {
  std::map<std::pair<u64, unsigned>, Purpose> purposes;
  const auto& layout = fields::layout_of(dispatch.subtarget().family).flat.policy;
  for_each_step(dispatch, [&](const Arguments& arguments, WaveId wave, auto, const Step& step, auto after) {
    const Instruction& access = *step.instruction;
    if (step.addresses.empty() || (access.format != Format::Global && access.format != Format::Flat)) return;
    for (const fields::Field field : {layout.near_bit, layout.far_bit}) {
      const unsigned position = field.low;
      const bool is_near = field == layout.near_bit;
      if (!(is_near ? access.addressing.has_near_bit : access.addressing.has_far_bit)) continue;
      if (access.is_atomic() && field == layout.returns) continue;
      Instruction mutant = access;
      mutant.addressing.has_near_bit &= !is_near;
      mutant.addressing.has_far_bit &= field != layout.far_bit;
      Purpose& purpose = purposes[{access.address, position}];
      purpose = std::max(purpose, arguments.of_scope_bit(wave, step, mutant, after));
    }
  });
  return purposes;
}

}  // namespace lanediff
