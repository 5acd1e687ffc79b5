#include "reference/machine/access.h"
#include "reference/machine/operations/memory.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

// Vega 7nm, section 8.1.8.
struct Resource {
  u64 base;
  u64 stride;
  u64 records;
  // Swizzled, or indexed by the lane's id.
  bool is_for_scratch;
  // RDNA's OOB_SELECT.
  bool checks_bytes;
};

Resource resource_of(const std::array<Scalar, 7>& in) {
  return {.base = in[0].bits | (in[1].bits & 0xffff) << 32,
          .stride = bits(in[1].bits, 29, 16),
          .records = in[2].bits,
          .is_for_scratch = bit(in[1].bits, 31) || bit(in[3].bits, 23),
          .checks_bytes = bits(in[3].bits, 29, 28) == 3};
}

u64 cast_pointer(u64 pointer, Space from, Space to, u64 upper_half) {
  if (is_segment(from)) pointer = pointer == kSegmentNull ? 0 : pointer + window_of(from);
  if (from == Space::Constant32) pointer |= upper_half << 32;
  if (is_segment(to) && pointer == 0) return kSegmentNull;
  return is_segment(to) || to == Space::Constant32 ? pointer & low_bits(32) : pointer;
}

}  // namespace

void run_allocate(Wave& wave, const Op& op) {
  const Register& count = wave[op.inputs[0]];
  if (((count.poisoned | count.blank) & wave.active) != 0) stop_undefined("an alloca of an undefined size");
  u64 most = 0;
  for (const unsigned lane : Each{count.is_uniform ? 1 : wave.active})
    most = std::max(most, count.value(lane));
  const u64 size = std::min(most, kMaxCellBytes + 1) * std::min(op.immediate, kMaxCellBytes + 1);
  wave.result(op).fill({wave.allocate(op.text, size)}, wave.active);
  wave.machine.charge(size / 64);
}

void run_forget(Wave& wave, const Op& op) {
  const Register& pointer = wave[op.inputs[0]];
  if (const unsigned count = std::countr_one(wave.active);
      wave.active == low_bits(count) && pointer.is_alike_in(wave.active)) {
    if (Region* object = wave.private_object(cell_of(pointer.value(0))))
      object->mark(0, count * object->size, kUndef);
    return;
  }
  for (const unsigned lane : Each{wave.active & ~pointer.troubled()}) {
    if (Region* object = wave.private_object(cell_of(pointer.value(lane))))
      object->mark(lane * object->size, object->size, kUndef);
  }
}

void run_save_stack(Wave& wave, const Op& op) {
  wave.result(op).fill({cell_address(wave.objects_in_use())}, wave.active);
}

// Lanes that are off may still need what is above.
void run_restore_stack(Wave& wave, const Op& op) {
  const Register& pointer = wave[op.inputs[0]];
  if (wave.is_whole() && pointer.is_alike_in(wave.active))
    wave.free_objects_from(cell_of(pointer.value(first_lane(wave.active))));
}

void run_stay_in_bounds(Wave& wave, const Op& op) {
  const u64 window = is_segment(op.space) ? window_of(op.space) : 0;
  Register& result = wave.result(op);
  result.held = 0;
  result.merge(wave[op.inputs[1]], wave.active);
  for (const unsigned lane : Each{wave.active & ~result.troubled()}) {
    const u64 start = wave[op.inputs[0]].value(lane);
    if (op.space == Space::Lds && cell_of(start) == 0) continue;
    const Region* object = object_near(wave, window + start);
    if (object != nullptr && object->holds(window + start, 0) &&
        !object->holds(window + result.value(lane), 0))
      result.poisoned |= mask_of(lane);
  }
}

void run_forbid_jump(Wave& wave, const Op& op) {
  const Register& starts = wave[op.inputs[0]];
  const Register& ends = wave[op.inputs[1]];
  // Nearly always no lane has even left its cell, which is quick to see.
  std::array<LaneValues, 2> spare;
  const u64* from = starts.spread(spare[0]);
  const u64* to = ends.spread(spare[1]);
  u64 moved = 0;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) moved |= from[lane] ^ to[lane];
  if (moved >> kCellShift == 0) return;
  for (const unsigned lane : Each{wave.active & ~ends.troubled()}) {
    const u64 start = from[lane];
    const u64 end = to[lane];
    const bool is_variable = start >= kVariablesStart && start < kArgumentsAddress;
    if (is_placed_by_build(start, op.space) &&
        (is_variable ? variable_at(start) != variable_at(end) : cell_of(start) != cell_of(end)))
      stop_undefined(
          fmt::format("an out-of-bounds access: {} is far outside its object", wave.name_of_lane(lane)),
          ReferenceRun::Fault::Bounds);
  }
}

Scalar cast_pointer_rule(const Op& op, const Scalar* in) {
  const auto from = static_cast<Space>(op.immediate);
  const u64 flat = cast_pointer(in[0].bits, from, Space::Flat, in[1].bits);
  if (in[0].doubts == 0 && is_segment(op.space) && flat != 0 && !is_in_window(flat, op.space))
    return Scalar::poison();
  return blurred(op, in, cast_pointer(in[0].bits, from, op.space, in[1].bits));
}

// Every build aligns an object at least as the IR says, which is seldom less than this.
Scalar pointer_to_integer_rule(const Op& op, const Scalar* in) {
  constexpr u64 kAlignedBits = 3;
  if (in[0].doubts != 0 || !is_placed_by_build(in[0].bits, op.space)) return in[0];
  return Scalar::partly(in[0].bits, op.mask() & ~kAlignedBits, kAddress);
}

Scalar integer_to_pointer_rule(const Op&, const Scalar* in) {
  return in[0].doubts == kAddress ? Scalar{in[0].bits} : in[0];
}

Scalar is_in_space_rule(const Op& op, const Scalar* in) {
  return blurred(op, in, is_in_window(in[0].bits, op.space));
}

// Vega 7nm, section 8.1.5, but for the scalar offset, which hardware checks too unless there is an index.
void run_buffer_address(Wave& wave, const Op& op) {
  Register& address = wave.result(op);
  Register& is_in_range = wave.result(op, 1);
  address.start();
  is_in_range.start();
  for (const unsigned lane : Each{wave.active}) {
    std::array<Scalar, 7> in;
    for (size_t i = 0; i < in.size(); ++i) in[i] = wave[op.inputs[i]].get(lane);
    const Resource resource = resource_of(in);
    if (resource.is_for_scratch) stop_unknown("a swizzled buffer");
    const u64 index = in[4].bits;
    const u64 offset = in[5].bits + op.immediate;
    const u64 end = offset + op.input_width / 8;
    const bool is_strided = op.has(kExact) && resource.stride != 0;
    // GCN 3 counts records in bytes whatever the stride, and so does RDNA if the resource says so.
    const bool counts_bytes = !is_strided || !wave.machine.has_gfx9_insts ||
                              (wave.machine.has_gfx10_insts && resource.checks_bytes);
    const u64 skipped = is_strided && !wave.machine.has_gfx9_insts ? index * resource.stride : 0;
    const bool fits =
        counts_bytes ? skipped + end + in[6].bits <= resource.records : index < resource.records;
    // Processors differ at the edges, a build may split an offset so that it no longer wraps, and RDNA checks
    // bytes only if the resource says so.
    const bool is_doubtful = offset + in[6].bits < resource.records || bit(offset, 31) ||
                             (wave.machine.has_gfx10_insts && !resource.checks_bytes);
    // A build may join small elements into a word, which is dropped whole if it straddles the end.
    const bool may_straddle =
        op.input_width < 32 && (fits ? resource.records % 4 != 0 && offset + in[6].bits + 4 > resource.records
                                     : in[5].bits + in[6].bits < resource.records);
    const bool is_open = is_strided ? end > resource.stride : (!fits && is_doubtful) || may_straddle;
    if (is_open) wave.machine.note_open_choice("a buffer access lies at the edge of its range", op.site);
    address.set(lane, blurred(op, in.data(), resource.base + in[6].bits + index * resource.stride + offset));
    is_in_range.set(lane, {fits || bit(address.troubled(), lane)});
  }
}

void run_guard(Wave& wave, const Op& op) {
  const Op& guarded = wave.take_next();
  const LaneMask all = wave.active;
  const Register& is_allowed = wave[op.inputs[0]];
  if (((is_allowed.poisoned | is_allowed.blank) & all) != 0) stop_undefined("a mask that is poison or undef");
  if ((is_allowed.doubtful & all) != 0)
    wave.machine.note_open_choice("a mask follows from a value that correct builds may choose", op.site);
  for (const unsigned lane : Each{all}) {
    if (is_allowed.value(lane) == 0) wave.active &= ~mask_of(lane);
  }
  Register& result = wave.result(guarded);
  result.start(true);
  if (wave.active != 0) guarded.run(wave, guarded);
  result.held = wave.active;
  result.merge(Register(), all & ~wave.active);
  wave.active = all;
}

}  // namespace lanediff::reference
