#include "emulator/dword_moves.h"

#include "isa/lane_modifiers.h"

namespace lanediff {
namespace {

using Pattern = Survey::Pattern;
using Four [[gnu::vector_size(16)]] = u32;
using Two [[gnu::vector_size(8)]] = u32;

// All lanes of a wave of either size, or 0.
unsigned count_if_whole(u64 lanes) { return lanes == ~u64{0} ? 64 : lanes == ~u32{0} ? 32 : 0; }

// Four lanes at a time, each with one host load, and then transposed.
template <unsigned Dwords>
LANEDIFF_INLINE void gather(std::uintptr_t origin, const u32* __restrict offsets, unsigned count,
                            Lanes* __restrict result) {
  const auto at = [=](unsigned lane) { return std::bit_cast<const u8*>(origin + offsets[lane]); };
  for (unsigned lane = 0; lane < count; lane += 4) {
    if constexpr (Dwords == 2) {
      const Four front = __builtin_shufflevector(load<Two>(at(lane)), load<Two>(at(lane + 1)), 0, 2, 1, 3);
      const Four back = __builtin_shufflevector(load<Two>(at(lane + 2)), load<Two>(at(lane + 3)), 0, 2, 1, 3);
      store(&result[0][lane], __builtin_shufflevector(front, back, 0, 1, 4, 5));
      store(&result[1][lane], __builtin_shufflevector(front, back, 2, 3, 6, 7));
    } else {
      const std::array in{load<Four>(at(lane)), load<Four>(at(lane + 1)), load<Four>(at(lane + 2)),
                          load<Four>(at(lane + 3))};
      const Four low_front = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
      const Four low_back = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
      const Four high_front = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
      const Four high_back = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
      store(&result[0][lane], __builtin_shufflevector(low_front, low_back, 0, 1, 4, 5));
      store(&result[1][lane], __builtin_shufflevector(low_front, low_back, 2, 3, 6, 7));
      store(&result[2][lane], __builtin_shufflevector(high_front, high_back, 0, 1, 4, 5));
      store(&result[3][lane], __builtin_shufflevector(high_front, high_back, 2, 3, 6, 7));
    }
  }
}

LANEDIFF_INLINE void load_all(const Access& access, Lanes* result) {
  const std::uintptr_t origin = access.host_origin;
  const u32* __restrict offsets = access.survey->offsets.data();
  const unsigned dwords = access.bytes / 4;
  const unsigned count = count_if_whole(access.lanes);
  if (count != 0 && dwords == 4) return gather<4>(origin, offsets, count, result);
  if (count != 0 && dwords == 2) return gather<2>(origin, offsets, count, result);
  if (count != 0 && dwords == 1 && access.survey->pattern == Pattern::Consecutive) {
    const u8* first = access.content(0);
    std::memcpy(result->data(), first, 128);
    if (count == 64) std::memcpy(result->data() + 32, first + 128, 128);
    return;
  }
  for (unsigned i = 0; i < dwords; ++i) {
    if (count != 0 && access.survey->pattern == Pattern::Uniform) {
      broadcast(&result[i], load<u32>(access.content(0) + 4 * i), 1, count);
      continue;
    }
    u32* __restrict to = result[i].data();
    const std::uintptr_t part = origin + 4 * i;
    for_each_lane(access.lanes, [=](unsigned lane) {
      to[lane] = load<u32>(std::bit_cast<const u8*>(part + offsets[lane]));
    });
  }
}

template <unsigned Dwords>
void scatter(const Access& access, const Lanes* __restrict data) {
  const std::uintptr_t origin = access.host_origin;
  const u32* __restrict offsets = access.survey->offsets.data();
  for_each_lane(access.lanes, [=](unsigned lane) {
    u8* to = std::bit_cast<u8*>(origin + offsets[lane]);
    for (unsigned i = 0; i < Dwords; ++i) store(to + 4 * i, data[i][lane]);
  });
}

template <bool Stores>
LANEDIFF_INLINE void move_rows(const Access& access, Lanes* rows, Lanes* registers) {
  const u32* __restrict offsets = access.survey->offsets.data();
  for (unsigned i = 0; i < access.bytes / 4; ++i) {
    if (access.survey->pattern == Pattern::Uniform) {
      Lanes& row = rows[access.survey->extent.first / 4 + i];
      Stores ? copy_lanes(row, registers[i], access.lanes) : copy_lanes(registers[i], row, access.lanes);
      continue;
    }
    u32* __restrict cells = rows[i].data();
    u32* __restrict values = registers[i].data();
    for_each_lane(access.lanes, [=](unsigned lane) {
      u32& cell = cells[size_t{offsets[lane]} * (kMaxLanes / 4) + lane];
      (Stores ? cell : values[lane]) = Stores ? values[lane] : cell;
    });
  }
}

}  // namespace

void load_dwords(const Access& access, Lanes* result) {
  static const auto best = SimdVersions<load_all>::best();
  best(access, result);
}

void store_dwords(const Access& access, const Lanes* data) {
  if (access.bytes == 4 && access.survey->pattern == Pattern::Consecutive) {
    const unsigned first = std::countr_zero(access.lanes);
    std::memcpy(access.content(first), &data[0][first],
                access.survey->extent.end - access.survey->extent.first);
  } else {
    std::array{scatter<1>, scatter<2>, scatter<3>, scatter<4>}[access.bytes / 4 - 1](access, data);
  }
}

void load_from_rows(const Access& access, const Lanes* rows, Lanes* result) {
  static const auto best = SimdVersions<move_rows<false>>::best();
  best(access, const_cast<Lanes*>(rows), result);
}

void store_to_rows(const Access& access, Lanes* rows, const Lanes* data) {
  static const auto best = SimdVersions<move_rows<true>>::best();
  best(access, rows, const_cast<Lanes*>(data));
}

}  // namespace lanediff
