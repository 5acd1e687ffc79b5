#include "reference/machine/operations/lanes.h"

#include <utility>

#include "reference/machine/machine.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

// Hardware gives a stale value or zero for a lane that is off, and the optimiser may assume that it was on.
Scalar left_open(const Op& op) { return Scalar::partly(0, op.mask(), kArbitrary); }

// What crosses lanes is the content of a register. Library code moves such junk about, and then drops it.
Scalar moved(const Op& op, const Register& values, unsigned lane) {
  const Scalar value = values.get(lane);
  return freeze_rule(op, &value);
}

// The lanes that a selector can name.
struct Reach {
  unsigned first;
  unsigned count;
};

Reach whole(const Wave& wave) { return {0, wave.machine.wave_size}; }

// RDNA 3, section 12.5.2. RDNA 4 spans the wave again.
Reach reach_of_permute(const Wave& wave, unsigned lane) {
  return wave.machine.has_gfx10_insts && !wave.machine.has_gfx12_insts ? Reach{lane & 32, 32} : whole(wave);
}

Scalar value_in_lane(const Wave& wave, const Op& op, const Register& values, const Scalar& selector,
                     Reach reach, unsigned shift = 0) {
  const unsigned lane = reach.first + (selector.bits >> shift) % reach.count;
  const Scalar value = bit(wave.active, lane) ? moved(op, values, lane) : left_open(op);
  const Scalar known = selector.as_bits();
  if ((known.unknown >> shift) % reach.count == 0) return value;
  return Scalar::partly(value.bits, op.mask(), known.doubts | value.as_bits().doubts);
}

// These instructions take a scalar register, and a build takes any one lane's value for it.
void expect_uniform(Wave& wave, const Op& op, const Register& values) {
  if (values.is_uniform || values.is_alike_in(wave.active)) return;
  wave.machine.note_open_choice("lanes disagree about a value that must be uniform", op.site);
}

template <class Source>
void set_each(Wave& wave, const Op& op, Source source) {
  Register& result = wave.result(op);
  result.start();
  for (const unsigned lane : Each{wave.active}) result.set(lane, source(lane));
}

// Vega 7nm, section 12.13.1.
unsigned swizzle_source(unsigned lane, unsigned pattern) {
  if (pattern >= 0xc000) stop_unknown("the rotating and FFT modes of ds.swizzle");
  if (bit(pattern, 15)) return (lane & ~3U) | ((pattern >> (2 * (lane & 3))) & 3);
  return (lane & 32) | (((lane & bits(pattern, 4, 0)) | bits(pattern, 9, 5)) ^ bits(pattern, 14, 10));
}

constexpr int kNoSource = -1;
// The manual names no source for the rows that a broadcast does not reach.
constexpr int kOpenSource = -2;

// Vega 7nm, section 13.3.9.
int dpp_source(int lane, int control) {
  const int row = lane & ~15;
  const int column = lane & 15;
  const int amount = control & 15;
  if (control < 0x100) return (lane & ~3) | ((control >> (2 * (lane & 3))) & 3);
  switch (control & ~15) {
    case 0x100: return column + amount < 16 ? lane + amount : kNoSource;
    case 0x110: return column >= amount ? lane - amount : kNoSource;
    case 0x120: return row | ((column - amount) & 15);
    case 0x150: return row | amount;
    case 0x160: return lane ^ amount;
    default: break;
  }
  switch (control) {
    case 0x130: return lane < 63 ? lane + 1 : kNoSource;
    case 0x134: return (lane + 1) & 63;
    case 0x138: return lane > 0 ? lane - 1 : kNoSource;
    case 0x13c: return (lane - 1) & 63;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row > 0 ? row - 1 : kOpenSource;
    case 0x143: return lane >= 32 ? 31 : kOpenSource;
    default: stop_unknown(fmt::format("the DPP control {:#x}", control));
  }
}

}  // namespace

void run_item_id(Wave& wave, const Op& op) {
  if (wave.machine.launch.block[op.immediate] == 1) return wave.result(op).fill({}, wave.active);
  wave.result(op).held = 0;
  wave.result(op).merge(wave.item_ids(op.immediate), wave.active);
}

void run_group_id(Wave& wave, const Op& op) {
  wave.result(op).fill({wave.group->id[op.immediate]}, wave.active);
}

void run_lane_id(Wave& wave, const Op& op) {
  set_each(wave, op, [](unsigned lane) { return Scalar{lane}; });
}

void run_wave_size(Wave& wave, const Op& op) { wave.result(op).fill({wave.machine.wave_size}, wave.active); }

Scalar count_below_rule(const Op& op, const Scalar* in) {
  const u64 below = low_bits(in[2].bits) >> op.immediate;
  return blurred(op, in, std::popcount(in[0].bits & below) + in[1].bits);
}

void run_barrier(Wave& wave, const Op&) { wave.arrive_at_barrier(); }

void run_barrier_signal(Wave& wave, const Op&) { wave.signal_barrier(); }

void run_barrier_wait(Wave& wave, const Op&) {
  if (!wave.offered_at_signal) stop_unknown("a wait at a barrier that its wave has not signalled");
  wave.arrive_at_barrier();
}

void run_wave_id(Wave& wave, const Op& op) {
  wave.result(op).fill({wave.ordering.wave - wave.ordering.first_wave}, wave.active);
}

void run_expect_uniform(Wave& wave, const Op& op) { expect_uniform(wave, op, wave[op.inputs[0]]); }

void run_ballot(Wave& wave, const Op& op) {
  const Register& votes = wave[op.inputs[0]];
  LaneMask yes = 0;
  Doubts doubts = 0;
  for (const unsigned lane : Each{wave.active}) {
    const Scalar vote = votes.get(lane);
    yes |= vote.bits << lane;
    doubts |= vote.is_poison() ? kUndef : vote.doubts;
  }
  wave.result(op).fill(Scalar::partly(yes & op.mask(), votes.troubled() & wave.active & op.mask(), doubts),
                       wave.active);
}

void run_read_first_lane(Wave& wave, const Op& op) {
  wave.result(op).fill(wave[op.inputs[0]].get(first_lane(wave.active)), wave.active);
}

void run_read_lane(Wave& wave, const Op& op) {
  const Register& lanes = wave[op.inputs[1]];
  expect_uniform(wave, op, lanes);
  wave.result(op).fill(
      value_in_lane(wave, op, wave[op.inputs[0]], lanes.get(first_lane(wave.active)), whole(wave)),
      wave.active);
}

void run_write_lane(Wave& wave, const Op& op) {
  const Register& values = wave[op.inputs[0]];
  const Register& lanes = wave[op.inputs[1]];
  expect_uniform(wave, op, values);
  expect_uniform(wave, op, lanes);
  set_each(wave, op, [&](unsigned lane) {
    const Scalar chosen = lanes.get(lane);
    if (chosen.doubts != 0) return Scalar::partly(0, op.mask(), chosen.as_bits().doubts | kArbitrary);
    return (chosen.bits % wave.machine.wave_size == lane ? values : wave[op.inputs[2]]).get(lane);
  });
}

void run_pull(Wave& wave, const Op& op) {
  const Register& selectors = wave[op.inputs[0]];
  const Register& values = wave[op.inputs[1]];
  if (wave.active == low_bits(wave.machine.wave_size) &&
      ((selectors.troubled() | values.troubled()) & wave.active) == 0) {
    const unsigned within = reach_of_permute(wave, 0).count - 1;
    return set_each(wave, op, [&](unsigned lane) {
      return Scalar{values.value((lane & ~within) | (selectors.value(lane) >> 2 & within))};
    });
  }
  set_each(wave, op, [&](unsigned lane) {
    return value_in_lane(wave, op, wave[op.inputs[1]], wave[op.inputs[0]].get(lane),
                         reach_of_permute(wave, lane), 2);
  });
}

// The highest lane wins.
void run_push(Wave& wave, const Op& op) {
  const Register& targets = wave[op.inputs[0]];
  std::array<Scalar, kMaxLanes> received{};
  for (const unsigned lane : Each{wave.active}) {
    const Reach reach = reach_of_permute(wave, lane);
    received[reach.first + (targets.get(lane).bits >> 2) % reach.count] = wave[op.inputs[1]].get(lane);
  }
  const bool is_open = (targets.troubled() & wave.active) != 0;
  set_each(wave, op, [&](unsigned lane) { return is_open ? left_open(op) : received[lane]; });
}

void run_swizzle(Wave& wave, const Op& op) {
  const auto pattern = static_cast<u16>(wave[op.inputs[1]].value(0));
  set_each(wave, op, [&](unsigned lane) {
    return value_in_lane(wave, op, wave[op.inputs[0]], {swizzle_source(lane, pattern)}, whole(wave));
  });
}

void run_dpp(Wave& wave, const Op& op) {
  const auto setting = [&](unsigned i) { return wave[op.inputs[i]].value(0); };
  const bool leaves_row = (setting(2) & ~15) == 0x130 || (setting(2) & ~1) == 0x142;
  if (leaves_row && wave.machine.has_gfx10_insts)
    stop_unknown("a DPP wave shift or row broadcast on RDNA, which has none");
  set_each(wave, op, [&](unsigned lane) {
    const Scalar old = moved(op, wave[op.inputs[0]], lane);
    if (!bit(setting(3), lane / 16) || !bit(setting(4), lane / 4 % 4)) return old;
    const int source = dpp_source(static_cast<int>(lane), static_cast<int>(setting(2)));
    if (source == kOpenSource) return left_open(op);
    if (source != kNoSource && bit(wave.active, source)) return moved(op, wave[op.inputs[1]], source);
    return setting(5) != 0 ? Scalar{} : old;
  });
}

// RDNA 3, section 7.7.2.
void run_dpp8(Wave& wave, const Op& op) {
  const u64 selectors = wave[op.inputs[1]].value(0);
  set_each(wave, op, [&](unsigned lane) {
    const unsigned source = (lane & ~7U) | ((selectors >> (3 * (lane & 7))) & 7);
    return bit(wave.active, source) ? moved(op, wave[op.inputs[0]], source) : Scalar{};
  });
}

void run_row_permute(Wave& wave, const Op& op) {
  // RDNA 4 also has a form in which each lane has a selector of its own.
  const bool is_shared = op.inputs.size() == 6;
  for (unsigned i = 2; is_shared && i < 4; ++i) expect_uniform(wave, op, wave[op.inputs[i]]);
  const bool fetches_inactive = wave[op.inputs[op.inputs.size() - 2]].value(0) != 0;
  const bool gives_zero = wave[op.inputs.back()].value(0) != 0;
  set_each(wave, op, [&](unsigned lane) {
    const Scalar selectors = wave[op.inputs[is_shared && bit(lane, 3) ? 3 : 2]].get(lane);
    const Reach row{static_cast<unsigned>((lane & ~15U) ^ op.immediate), 16};
    const unsigned shift = is_shared ? 4 * (lane & 7) : 0;
    if (fetches_inactive || selectors.doubts != 0 ||
        bit(wave.active, row.first + (selectors.bits >> shift) % 16))
      return value_in_lane(wave, op, wave[op.inputs[1]], selectors, row, shift);
    return gives_zero ? Scalar{} : moved(op, wave[op.inputs[0]], lane);
  });
}

// In a wave of 32 the instruction does nothing, so its result is whatever the register held.
void run_half_swap(Wave& wave, const Op& op) {
  set_each(wave, op, [&](unsigned lane) {
    return bit(wave.active, lane ^ 32) ? moved(op, wave[op.inputs[0]], lane ^ 32) : left_open(op);
  });
}

void run_wave_reduction(Wave& wave, const Op& op) {
  const Register& values = wave[op.inputs[0]];
  Scalar total = values.get(first_lane(wave.active));
  for (const unsigned lane : Each{wave.active & (wave.active - 1)})
    total = op.rule(op, std::array{total, values.get(lane)}.data());
  wave.result(op).fill(total, wave.active);
}

void run_set_inactive(Wave& wave, const Op& op) {
  Register& result = wave.result(op);
  result.held = 0;
  result.merge(wave[op.inputs[0]], wave.active);
  result.merge(wave[op.inputs[1]], low_bits(wave.machine.wave_size) & ~wave.active);
}

void run_enter_whole_wave(Wave& wave, const Op&) {
  wave.parked = std::exchange(wave.active, low_bits(wave.machine.wave_size));
}

void run_leave_whole_wave(Wave& wave, const Op&) { wave.active = std::exchange(wave.parked, 0); }

}  // namespace lanediff::reference
