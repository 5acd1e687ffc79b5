// Notices two waves that meet in LDS with no barrier between them. That can be harmless, as when both store
// one value, so it is only a suspicion: the judge runs again with the waves in other orders.
//
// Between two barriers, most accesses lie clear of all that they could clash with. They are only listed, and
// are marked dword by dword once the extents of two overlap.

#include <utility>

#include "checks/checkers.h"
#include "checks/citation.h"

namespace lanediff {
namespace {

constexpr Rule kLdsRace{
    "lds-race", FindingKind::Race,
    "two waves meet in LDS with no barrier between them, and their order changes an output",
    SourceFault::Race};

enum Use : u8 { kLoad, kStore, kAtomic, kCompareAndSwap, kUseCount };

// Compilers make atomics that hardware lacks out of a plain load and a compare-and-swap loop.
constexpr std::array<std::array<bool, kUseCount>, kUseCount> kClashes{{
    {false, true, true, false},
    {true, true, true, true},
    {true, true, false, false},
    {false, true, false, false},
}};

Use use_of(const Instruction& instruction, const Access& access) {
  if (access.kind != MemoryOperation::Kind::Atomic) return access.writes() ? kStore : kLoad;
  return instruction.opcode->memory.compares ? kCompareAndSwap : kAtomic;
}

// WaveSets has a bit for each wave, for each of a dword's four bytes.
template <class WaveSets>
class RaceChecker final : public Observer {
 public:
  static constexpr unsigned kWavesInSet = 8 * sizeof(WaveSets) / 4;

  RaceChecker(const Dispatch& dispatch, Alarms& alarms)
      : subtarget_(dispatch.subtarget()),
        alarms_(alarms),
        dwords_(align_up(dispatch.lds_bytes, kLoadPadding) / 4) {}

  bool watches_block(const DecodedBlock&) const override { return false; }
  bool watches_space(Access::Space space) const override { return space == Access::Space::Lds; }
  void workgroup_started() override {
    straddling_.clear();
    barrier_released();
  }

  void barrier_released() override {
    for (unsigned use = 0; use < kUseCount; ++use) {
      if (const auto [first, end] = marked_[use]; first != end)
        std::fill(cells_[use].begin() + first / 4, cells_[use].begin() + (end + 3) / 4, Cell{});
    }
    marked_ = touched_ = {};
    for (std::vector<Listed>& list : lists_) list.clear();
    offsets_.clear();
    is_marking_ = false;
    for (auto& [use, access, offsets] : straddling_) {
      access.index = offsets_.size();
      touched_[use].include(access.extent);
      lists_[use].push_back(access);
      offsets_.push_back(offsets);
    }
    straddling_.clear();
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (has_suspicion_) return;
    const Use use = use_of(instruction, access);
    const Listed made{access.survey->extent,
                      &instruction,
                      access.lanes,
                      access.bytes,
                      access.survey->set_bits,
                      wave.index,
                      static_cast<u32>(offsets_.size())};
    if (wave.has_signalled) straddling_.push_back({use, made, access.survey->offsets});
    bool may_clash = false;
    for (unsigned other = 0; other < kUseCount; ++other) {
      if (!kClashes[use][other] || !touched_[other].overlaps(made.extent)) continue;
      may_clash |= is_marking_ || std::ranges::any_of(lists_[other], [&](const Listed& earlier) {
                     return earlier.wave != wave.index && earlier.extent.overlaps(made.extent);
                   });
    }
    touched_[use].include(made.extent);
    if (!is_marking_ && !may_clash && offsets_.size() < kMostListed) {
      lists_[use].push_back(made);
      offsets_.push_back(access.survey->offsets);
      return;
    }
    if (!std::exchange(is_marking_, true)) {
      for (unsigned listed = 0; listed < kUseCount; ++listed) {
        for (const Listed& earlier : lists_[listed]) mark(listed, earlier, offsets_[earlier.index]);
      }
    }
    if (may_clash) check(wave, use, made, access.survey->offsets);
    mark(use, made, access.survey->offsets);
  }

 private:
  static constexpr WaveSets kAll = ~WaveSets{0};
  static constexpr WaveSets kFirstWaveInAllBytes = kAll / (kAll >> 3 * kWavesInSet);
  static constexpr size_t kMostListed = 512;

  // Who has used one dword of LDS in one way since the last barrier.
  struct Cell {
    WaveSets users = 0;
    const Instruction* first_use = nullptr;
  };

  struct Listed {
    Extent extent;
    const Instruction* instruction;
    u64 lanes;
    unsigned bytes;
    u32 set_bits;
    unsigned wave;
    // Of its offsets.
    u32 index;
  };

  // An access between a barrier's signal and its wait lies on both sides of the barrier.
  struct Straddling {
    Use use;
    Listed access;
    Lanes offsets;
  };

  // Calls `visit` with each lane, the address of each of its dwords, and the bytes that it has of that one.
  static void for_each_dword(const Listed& access, const Lanes& offsets, auto visit) {
    const unsigned size = access.bytes;
    if (size == 4 && access.set_bits % 4 == 0)
      return for_each_lane(access.lanes, [&](unsigned lane) { visit(lane, offsets[lane], kAll); });
    const bool is_aligned = (access.set_bits | size) % 4 == 0;
    for (const unsigned lane : LanesOf(access.lanes)) {
      for (u32 at = offsets[lane], end = at + size; at < end; at = (at | 3) + 1)
        visit(lane, at,
              is_aligned ? kAll
                         : kAll >> (kWavesInSet * (4 - std::min(end - at, 4U))) << (kWavesInSet * (at % 4)));
    }
  }

  void mark(unsigned use, const Listed& access, const Lanes& offsets) {
    cells_[use].resize(dwords_);
    marked_[use].include(access.extent);
    for_each_dword(access, offsets,
                   [cells = cells_[use].data(), own = kFirstWaveInAllBytes << access.wave,
                    instruction = access.instruction](unsigned, u32 at, WaveSets bytes) {
                     Cell& cell = cells[at / 4];
                     if ((bytes & own & ~cell.users) == 0) return;
                     cell = {cell.users | (bytes & own), cell.users == 0 ? instruction : cell.first_use};
                   });
  }

  void check(const Wave& wave, Use use, const Listed& access, const Lanes& offsets) {
    const WaveSets others = ~(kFirstWaveInAllBytes << wave.index);
    for (unsigned other = 0; other < kUseCount; ++other) {
      if (!kClashes[use][other] || !marked_[other].overlaps(access.extent)) continue;
      for_each_dword(
          access, offsets, [&, cells = cells_[other].data()](unsigned lane, u32 at, WaveSets bytes) {
            const Cell& cell = cells[at / 4];
            if (const WaveSets clashing = cell.users & bytes & others; clashing != 0 && !has_suspicion_)
                [[unlikely]]
              suspect(wave, *access.instruction, *cell.first_use, lane, at, clashing);
          });
    }
  }

  [[gnu::noinline]] void suspect(const Wave& wave, const Instruction& instruction, const Instruction& earlier,
                                 unsigned lane, u64 address, WaveSets others) {
    has_suspicion_ = true;
    unsigned other = 0;
    while ((others & kFirstWaveInAllBytes << other) == 0) ++other;
    alarms_.raise({.rule = &kLdsRace,
                   .weight = Alarm::Weight::Suspicion,
                   .site = wave.site(instruction),
                   .earlier = &earlier,
                   .lanes = lane_bit(lane),
                   .message = fmt::format("waves {} and {} meet at LDS byte {} with no barrier between them",
                                          other, wave.index, address),
                   .citation = cite(subtarget_, {"4.3", "4.3", "4.3", "5.5", "5.6"}),
                   .mend = "put a barrier between the two instructions"});
  }

  const Subtarget& subtarget_;
  Alarms& alarms_;
  const size_t dwords_;
  // These are since the last barrier, and by the kind of use.
  std::array<Extent, kUseCount> touched_;
  std::array<Extent, kUseCount> marked_;
  std::array<std::vector<Listed>, kUseCount> lists_;
  std::array<std::vector<Cell>, kUseCount> cells_;
  std::vector<Lanes> offsets_;
  std::vector<Straddling> straddling_;
  bool is_marking_ = false;
  bool has_suspicion_ = false;
};

}  // namespace

Checker race_checker() {
  return {{&kLdsRace}, [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            if (dispatch.waves_per_workgroup == 1 || dispatch.lds_bytes == 0) return nullptr;
            if (dispatch.waves_per_workgroup <= RaceChecker<u64>::kWavesInSet)
              return std::make_unique<RaceChecker<u64>>(dispatch, alarms);
            return std::make_unique<RaceChecker<__uint128_t>>(dispatch, alarms);
          }};
}

}  // namespace lanediff
