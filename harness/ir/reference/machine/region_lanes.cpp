// A region's loads and stores for a whole wave. They give what `read` and `write` do.

#include "reference/machine/region.h"

namespace lanediff::reference {
namespace {

template <class T>
constexpr Format kFormatOf = sizeof(T) == 8 ? Format::Double : Format::Float;

template <class T>
constexpr T repeated(u8 byte) {
  return static_cast<T>(0x0101010101010101 * byte);
}

[[gnu::always_inline]] inline void for_lanes(LaneMask lanes, auto visit) {
  if (lanes == kAllBits) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) visit(lane);
  } else {
    for (const unsigned lane : Each{lanes}) visit(lane);
  }
}

}  // namespace

template <class T>
void Region::read_as(const LaneValues& offsets, LaneMask lanes, Register& result) const {
  const u8* bytes = &bytes_[0];
  const Doubts* doubts = &doubts_[0];
  u64* __restrict values = result.values.data();
  result.start();
  for_lanes(lanes, [&](unsigned lane) { values[lane] = load<T>(bytes + offsets[lane]); });
  T any = 0;
  if (has_had_doubts_) for_lanes(lanes, [&](unsigned lane) { any |= load<T>(doubts + offsets[lane]); });
  if (any == 0) return;

  // The details of a whole float differ only in their position and their unknown bits.
  constexpr u64 kShared = std::bit_cast<u64>(Detail{0, static_cast<Format>(0xff), 0xff, false, ~0U});
  constexpr u64 kNext = std::bit_cast<u64>(Detail{0, Format::None, 1, false, 0});
  LaneMask near = 0;
  LaneMask plain_products = 0;
  LaneMask others = 0;
  double* errors = result.room_for_errors().data();
  for (const unsigned lane : Each{lanes}) {
    const T own = load<T>(doubts + offsets[lane]);
    if (own == 0) continue;
    if (sizeof(T) >= 4 && own == repeated<T>(kApproximate | kDetailed)) {
      const Detail* details = &details_[offsets[lane]];
      const u64 first = std::bit_cast<u64>(Detail{0, kFormatOf<T>, 0, false, details->error});
      u64 strays = 0;
      for (unsigned i = 0; i < sizeof(T); ++i) strays |= load<u64>(details + i) ^ (first + i * kNext);
      if ((strays & kShared) == 0) {
        errors[lane] = std::bit_cast<double>(u64{details->error} << 32);
        near |= mask_of(lane);
        plain_products |= LaneMask{details->is_plain_product} << lane;
        continue;
      }
    }
    others |= mask_of(lane);
  }
  result.format = kFormatOf<T>;
  result.doubtful = result.near = near;
  result.plain_products = plain_products;
  for (const unsigned lane : Each{others}) result.set(lane, read(offsets[lane], sizeof(T)));
}

template <class T>
LaneMask Region::write_as(const LaneValues& offsets, LaneMask lanes, const Register& value) {
  LaneMask silent = 0;
  if ((value.troubled() & lanes) != 0) {
    const LaneMask near = sizeof(T) >= 4 && value.format == kFormatOf<T> ? value.near & lanes : 0;
    if (near != 0) detail(0);
    has_had_doubts_ = true;
    for (const unsigned lane : Each{lanes}) {
      const u64 offset = offsets[lane];
      if (!bit(near, lane)) {
        silent |= LaneMask{!write(offset, sizeof(T), value.get(lane))} << lane;
        continue;
      }
      const Scalar scalar = Scalar::approximate(value.value(lane), kFormatOf<T>, (*value.errors)[lane]);
      constexpr T kDoubts = repeated<T>(kApproximate | kDetailed);
      silent |= LaneMask{load<T>(&bytes_[offset]) == scalar.bits && load<T>(&doubts_[offset]) == kDoubts}
                << lane;
      store(&bytes_[offset], static_cast<T>(scalar.bits));
      store(&doubts_[offset], kDoubts);
      const u64 unknown = scalar.as_bits().unknown;
      const u64 shared = std::bit_cast<u64>(
          Detail{0, kFormatOf<T>, 0, bit(value.plain_products, lane), upper_half_of(scalar.error)});
      Detail* details = &details_[offset];
      for (u8 i = 0; i < u8{sizeof(T)}; ++i)
        store(details + i, shared | std::bit_cast<u64>(Detail{static_cast<u8>(unknown >> (8 * i)),
                                                              Format::None, i, false, 0}));
    }
    return silent;
  }
  u8* bytes = &bytes_[0];
  Doubts* doubts = has_had_doubts_ ? &doubts_[0] : nullptr;
  const u64* values = value.values.data();
  const unsigned index = value.index_mask();
  for_lanes(lanes, [&](unsigned lane) {
    const u64 offset = offsets[lane];
    const auto bits = static_cast<T>(values[lane & index]);
    T changes = load<T>(bytes + offset) ^ bits;
    store(bytes + offset, bits);
    if (doubts != nullptr) {
      changes |= load<T>(doubts + offset);
      store(doubts + offset, T{0});
    }
    silent |= LaneMask{changes == 0} << lane;
  });
  return silent;
}

void Region::read_lanes(const LaneValues& offsets, LaneMask lanes, unsigned bytes, Register& result) const {
  constexpr std::array kBySize{&Region::read_as<u8>, &Region::read_as<u16>, &Region::read_as<u32>,
                               &Region::read_as<u64>};
  (this->*kBySize[std::countr_zero(bytes)])(offsets, lanes, result);
}

LaneMask Region::write_lanes(const LaneValues& offsets, LaneMask lanes, unsigned bytes,
                             const Register& value) {
  constexpr std::array kBySize{&Region::write_as<u8>, &Region::write_as<u16>, &Region::write_as<u32>,
                               &Region::write_as<u64>};
  return (this->*kBySize[std::countr_zero(bytes)])(offsets, lanes, value);
}

}  // namespace lanediff::reference
