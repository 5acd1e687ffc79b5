#include "reference/machine/races.h"

namespace lanediff::reference {
namespace {

bool is_ordered(const Visit& earlier, const Visit& later, const Knowledge& known) {
  if (earlier.wave == 0) return true;
  if (earlier.wave != later.wave) return known.covers(earlier.wave, earlier.epoch);
  return earlier.epoch != later.epoch || (earlier.lane == later.lane && later.lane != Visit::kManyLanes);
}

// A loop around a compare-and-swap commonly starts from a plain load.
bool is_race(const Visit& load, const Visit& store) {
  return store.manner == Visit::Plain || (store.manner == Visit::Volatile && load.manner == Visit::Plain);
}

Sharing sharing_between(const Visit& earlier, const Visit& later, const Viewpoint& from) {
  if (from.known.strict.covers(earlier.wave, earlier.epoch)) return Sharing::Ordered;
  const bool are_together = earlier.wave - from.first_wave < from.waves_per_workgroup;
  const auto reaches = [&](const Visit& visit) {
    return are_together ? visit.reaches_workgroup : visit.reaches_device;
  };
  if (!reaches(earlier) || !reaches(later)) return Sharing::Unordered;
  return earlier.updates && later.updates ? Sharing::Updated : Sharing::Polled;
}

Clash for_lanes(LaneMask lanes, Visit& visit, auto access) {
  Clash all;
  Visit own = visit;
  for (const unsigned lane : Each{lanes}) {
    own.lane = lane;
    const Clash clash = access(own);
    all = {all.is_contended || clash.is_contended, all.is_with_itself || clash.is_with_itself, clash.race,
           clash.is_with_store};
    if (clash.race != nullptr) break;
  }
  visit = own;
  return all;
}

}  // namespace

inline void History::meet(Sharing& sharing, const Visit& earlier, const Visit& later, const Viewpoint& from) {
  if (earlier.wave == 0 || earlier.wave == later.wave) return;
  sharing = std::max(sharing, sharing_between(earlier, later, from));
  is_shared_ = true;
}

std::vector<Sharing> History::sharing() const {
  std::vector<Sharing> bytes(is_shared_ ? size_ : 0);
  for (u64 at = 0; at < bytes.size(); ++at) {
    const Piece& piece = pieces_[at >> shift_];
    bytes[at] = piece.sharing == Sharing::Updated && piece.is_collected ? Sharing::Collected : piece.sharing;
  }
  return bytes;
}

[[gnu::noinline]] void History::refine(unsigned shift) {
  Zeroed<Piece> finer((size_ >> shift) + 8);
  const unsigned split = shift_ - shift;
  for (u64 i = 0; pieces_ && i <= size_ >> shift_; ++i) {
    if (pieces_[i].store.wave != 0 || pieces_[i].loads[0].wave != 0)
      std::fill_n(&finer[i << split], 1U << split, pieces_[i]);
  }
  pieces_ = std::move(finer);
  shift_ = shift;
}

bool History::meets(const History& other) const {
  for (u64 at = 0; pieces_ && other.pieces_ && at < size_; at += u64{1} << std::min(shift_, other.shift_)) {
    const Piece& ours = pieces_[at >> shift_];
    const Piece& theirs = other.pieces_[at >> other.shift_];
    if (theirs.store.wave != 0 ? (ours.store.wave | ours.loads[0].wave) != 0
                               : theirs.loads[0].wave != 0 && ours.store.wave != 0)
      return true;
  }
  return false;
}

void History::take_over(const History& later, const std::function<void(u64, u64)>& stored) {
  if (!later.pieces_) return;
  if (!pieces_ || later.shift_ < shift_) refine(later.shift_);
  is_shared_ |= later.is_shared_;
  u64 first_stored = 0;
  for (u64 at = 0; at < size_; at += u64{1} << shift_) {
    const Piece& theirs = later.pieces_[at >> later.shift_];
    if (theirs.store.wave == 0) {
      if (first_stored < at) stored(first_stored, at - first_stored);
      first_stored = at + (u64{1} << shift_);
      if (theirs.loads[0].wave == 0) continue;
    }
    Piece& ours = pieces_[at >> shift_];
    if (ours.loads[0].wave == 0) {
      ours = theirs;
    } else {
      ours.loads[1] = theirs.loads[0];
    }
  }
  if (first_stored < size_) stored(first_stored, size_ - first_stored);
}

inline std::span<History::Piece> History::pieces(u64 offset, u64 bytes) {
  const unsigned shift = std::countr_zero(offset | bytes | 8);
  if (!pieces_ || shift < shift_) [[unlikely]]
    refine(shift);
  return {&pieces_[offset >> shift_], bytes >> shift_};
}

Clash History::load(u64 offset, u64 bytes, const Visit& visit, const Viewpoint& from) {
  const Knowledge& known = from.known.lax;
  Clash clash;
  const auto precedes = [&](const Visit& earlier) {
    return earlier.wave == 0 || earlier.wave == visit.wave ||
           from.known.strict.covers(earlier.wave, earlier.epoch);
  };
  for (auto& [store, loads, sharing, is_collected, has_other_access] : pieces(offset, bytes)) {
    has_other_access |= visit.manner != Visit::Atomic || bytes < 4;
    is_collected = visit.updates && precedes(store) && std::ranges::all_of(loads, precedes);
    meet(sharing, store, visit, from);
    // Updates before the last are known only by their loads.
    for (const Visit& load : loads) {
      if (load.updates) meet(sharing, load, visit, from);
    }
    const bool has_stored_too = store.wave == visit.wave && store.lane == Visit::kManyLanes;
    // A flag that is set to the value it had may be read before or after, so it orders nothing for sure.
    clash.is_contended |= store.is_silent && store.manner != Visit::Plain && visit.manner != Visit::Plain &&
                          store.wave != visit.wave && !is_ordered(store, visit, known);
    if (!store.is_silent && !has_stored_too && !is_ordered(store, visit, known)) {
      if (is_race(visit, store)) return {.race = &store, .is_with_store = true};
      clash.is_contended = true;
    }
    if (is_ordered(loads[0], visit, known)) {
      loads[0] = visit;
    } else if (loads[0].wave != visit.wave || loads[1].wave == visit.wave ||
               is_ordered(loads[1], visit, known)) {
      loads[1] = visit;
    }
  }
  return clash;
}

Clash History::store(u64 offset, u64 bytes, const Visit& visit, const Viewpoint& from) {
  const Knowledge& known = from.known.lax;
  Clash clash;
  for (auto& [store, loads, sharing, is_collected, has_other_access] : pieces(offset, bytes)) {
    has_other_access |= visit.manner != Visit::Atomic || bytes < 4;
    is_collected &= visit.updates;
    meet(sharing, store, visit, from);
    for (const Visit& load : loads) meet(sharing, load, visit, from);
    const bool is_own = store.wave == visit.wave;
    const bool follows = is_ordered(store, visit, known) ||
                         (is_own && store.lane == Visit::kManyLanes && visit.lane == Visit::kManyLanes);
    if (visit.is_silent) {
      // Whoever stores the value that is there may then load it, whatever the others do.
      const bool is_silent = !is_own || store.is_silent;
      const Visit::Manner manner = follows ? visit.manner : std::max(visit.manner, store.manner);
      store = visit;
      store.is_silent = is_silent;
      store.manner = manner;
      if (is_own && !follows) store.lane = Visit::kManyLanes;
      continue;
    }
    if (!follows) {
      if (store.manner == Visit::Plain || visit.manner == Visit::Plain)
        return {.race = &store, .is_with_store = true};
      clash.is_contended = true;
      clash.is_with_itself |= is_own && store.site == visit.site;
    }
    for (const Visit& load : loads) {
      if (is_ordered(load, visit, known)) continue;
      if (is_race(load, visit)) return {.race = &load};
      clash.is_contended = true;
    }
    store = visit;
  }
  return clash;
}

[[gnu::flatten]] Clash History::load_lanes(const LaneValues& offsets, LaneMask lanes, u64 bytes, Visit& visit,
                                           const Viewpoint& from) {
  return for_lanes(lanes, visit, [&](const Visit& own) { return load(offsets[own.lane], bytes, own, from); });
}

[[gnu::flatten]] Clash History::store_lanes(const LaneValues& offsets, LaneMask lanes, LaneMask silent,
                                            u64 bytes, Visit& visit, const Viewpoint& from) {
  // Most stores meet no recorded load, and follow at most their own wave's store.
  using Words = std::array<u32, 3>;
  constexpr size_t kLaneWord = 2;
  visit.lane = 1;
  const u32 second = std::bit_cast<Words>(visit)[kLaneWord];
  visit.lane = 0;
  const Words first = std::bit_cast<Words>(visit);
  const u32 silence = std::bit_cast<Words>(Visit{.is_silent = true})[kLaneWord];
  const bool is_one_piece = pieces_ && bytes == u64{1} << shift_;
  LaneMask others = lanes;
  for (; is_one_piece && others != 0; others &= others - 1) {
    const unsigned lane = first_lane(others);
    Piece& piece = pieces_[offsets[lane] >> shift_];
    const bool is_alone =
        piece.store.wave == 0 || (piece.store.wave == visit.wave && piece.store.epoch != visit.epoch);
    if (!is_alone || piece.loads[0].wave != 0 || (offsets[lane] & (bytes - 1)) != 0) break;
    Words words = first;
    words[kLaneWord] += lane * (second - first[kLaneWord]);
    if (bit(silent, lane)) {
      words[kLaneWord] |= piece.store.wave == 0 || piece.store.is_silent ? silence : 0;
    }
    std::memcpy(&piece.store, &words, sizeof words);
    piece.is_collected = false;
    piece.has_other_access = true;
  }
  return for_lanes(others, visit, [&](Visit own) {
    own.is_silent = bit(silent, own.lane);
    return store(offsets[own.lane], bytes, own, from);
  });
}

[[gnu::flatten]] bool History::update_lanes(const LaneValues& offsets, LaneMask lanes, u64 bytes, Visit visit,
                                            const Viewpoint& from) {
  return for_lanes(lanes, visit,
                   [&](const Visit& own) {
                     Clash clash;
                     for (Piece& piece : pieces(offsets[own.lane], bytes)) {
                       meet(piece.sharing, piece.store, own, from);
                       clash.is_contended |= !is_ordered(piece.store, own, from.known.lax);
                       piece.store = own;
                     }
                     return clash;
                   })
      .is_contended;
}

}  // namespace lanediff::reference
