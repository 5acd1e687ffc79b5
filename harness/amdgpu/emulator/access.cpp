#include "emulator/access.h"

#include "isa/lane_modifiers.h"

namespace lanediff {
namespace {

using Eight [[gnu::vector_size(32), gnu::may_alias]] = u32;

LANEDIFF_INLINE const Eight& eight_of(const u32* lanes) { return *reinterpret_cast<const Eight*>(lanes); }

template <class Join>
LANEDIFF_INLINE u32 joined(const Eight& all, Join join) {
  u32 result = all[0];
  for (unsigned i = 1; i < 8; ++i) result = join(result, all[i]);
  return result;
}

template <unsigned Count, bool IsMasked>
LANEDIFF_INLINE void survey_lanes(Survey& survey, const Addresses& addresses, u64 lanes, unsigned bytes) {
  const unsigned leader = std::countr_zero(lanes);
  const u32 first = (*addresses.low)[leader] + addresses.added;
  const u32 upper = addresses.high != nullptr ? (*addresses.high)[leader] : 0;
  const Eight firsts = Eight{} + first;
  Eight expected = (Eight{0, 1, 2, 3, 4, 5, 6, 7} - leader) * bytes + first;
  Eight least = firsts;
  Eight most = firsts;
  Eight set_bits{};
  Eight strays{};
  Eight far{};
  for (unsigned at = 0; at < Count; at += 8, expected += 8 * bytes) {
    const Eight is_on = IsMasked ? eight_of(kSpreadBytes[lanes >> at & 0xff].data()) : ~Eight{};
    const Eight offsets = (((eight_of(&(*addresses.low)[at]) + addresses.added) ^ firsts) & is_on) ^ firsts;
    *reinterpret_cast<Eight*>(&survey.offsets[at]) = offsets;
    least = offsets < least ? offsets : least;
    most = offsets > most ? offsets : most;
    set_bits |= offsets;
    strays |= (offsets ^ expected) & is_on;
    if (addresses.high != nullptr) far |= (eight_of(&(*addresses.high)[at]) ^ upper) & is_on;
  }
  const u32 lowest = joined(least, [](u32 a, u32 b) { return std::min(a, b); });
  const u32 highest = joined(most, [](u32 a, u32 b) { return std::max(a, b); });
  survey.origin = addresses.base + (u64{upper} << 32);
  survey.extent = {survey.origin + lowest, survey.origin + highest + bytes};
  survey.set_bits = joined(set_bits, std::bit_or{}) | static_cast<u32>(survey.origin);
  const bool is_run = highest - lowest == (std::popcount(lanes) - 1) * bytes;
  using enum Survey::Pattern;
  survey.pattern = joined(far, std::bit_or{}) != 0 || survey.extent.end < survey.extent.first ? Far
                   : lowest == highest                                                        ? Uniform
                   : is_run && joined(strays, std::bit_or{}) == 0                             ? Consecutive
                                                                                              : Near;
}

// Returns false unless the lanes of a whole wave are uniform or consecutive, which the two ends foretell.
template <unsigned Count>
LANEDIFF_INLINE bool survey_run(Survey& survey, const Addresses& addresses, unsigned bytes) {
  const Lanes& low = *addresses.low;
  const u32 stride = low[Count - 1] == low[0] ? 0 : bytes;
  const u32 first = low[0] + addresses.added;
  const u32 last = first + (Count - 1) * stride;
  if (low[Count - 1] + addresses.added != last || last < first) return false;
  const Lanes& high = addresses.high != nullptr ? *addresses.high : kZeroLanes;
  Eight expected = Eight{0, 1, 2, 3, 4, 5, 6, 7} * stride + first;
  Eight strays{};
  for (unsigned at = 0; at < Count; at += 8, expected += 8 * stride) {
    strays |= ((eight_of(&low[at]) + addresses.added) ^ expected) | (eight_of(&high[at]) ^ high[0]);
    *reinterpret_cast<Eight*>(&survey.offsets[at]) = expected;
  }
  survey.origin = addresses.base + (u64{high[0]} << 32);
  survey.extent = {survey.origin + first, survey.origin + last + bytes};
  survey.set_bits = first | stride | static_cast<u32>(survey.origin);
  survey.pattern = stride == 0 ? Survey::Pattern::Uniform : Survey::Pattern::Consecutive;
  return joined(strays, std::bit_or{}) == 0 && survey.extent.first < survey.extent.end;
}

LANEDIFF_INLINE void survey_parts(Survey& survey, const Addresses& addresses, u64 lanes, unsigned bytes) {
  if (lanes == ~u64{0} ? survey_run<64>(survey, addresses, bytes)
                       : lanes == ~u32{0} && survey_run<32>(survey, addresses, bytes))
    return;
  if (lanes == ~u64{0}) return survey_lanes<64, false>(survey, addresses, lanes, bytes);
  if (lanes == ~u32{0}) return survey_lanes<32, false>(survey, addresses, lanes, bytes);
  survey_lanes<64, true>(survey, addresses, lanes, bytes);
}

}  // namespace

void Survey::take(const Addresses& addresses, u64 lanes, unsigned bytes) {
  static const auto survey = SimdVersions<survey_parts>::best();
  if (lanes == 1) {
    const u64 address = addresses[0];
    offsets[0] = set_bits = static_cast<u32>(address);
    origin = address - offsets[0];
    extent = {address, address + bytes};
    pattern = extent.end < address ? Pattern::Far : Pattern::Uniform;
  } else if (addresses.whole == nullptr) {
    survey(*this, addresses, lanes, bytes);
  } else {
    std::array<Lanes, 2> halves{};
    for_each_lane(lanes,
                  [&](unsigned lane) { LaneValue<u64>::write(&halves[0][lane], (*addresses.whole)[lane]); });
    survey(*this, Addresses(0, halves[0], &halves[1]), lanes, bytes);
  }
}

}  // namespace lanediff
