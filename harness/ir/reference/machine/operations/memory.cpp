#include "reference/machine/operations/memory.h"

#include "reference/machine/access.h"

namespace lanediff::reference {
namespace {

using Element = MemoryMaker::Element;

unsigned size_of(const Op& op) { return (op.width + 7U) / 8; }

Element element_of(const Op& op) {
  switch (op.format) {
    case Format::Half: return Element::Half;
    case Format::BFloat: return Element::BFloat;
    case Format::Float: return Element::Float;
    case Format::Double: return Element::Double;
    default: return op.has(kPointer) && op.width == 64 ? Element::Pointer : Element::Integer;
  }
}

// What is left of bytes once they are taken as the operation's type.
Scalar as_loaded(const Op& op, const Scalar& value) {
  if (value.doubts == kAddress && op.has(kPointer)) return {value.bits};
  if (value.bits <= op.mask()) return value;
  // LLVM says nothing of the bits above an odd width, and the backend takes them for zeros.
  return Scalar::partly(value.bits & op.mask(), op.mask(), value.as_bits().doubts | kArbitrary);
}

// An address is in doubt only once it can be seen as a number.
Scalar as_stored(const Op& op, const Scalar& value, const Region& region) {
  if (!op.has(kPointer) || !region.is_shared() || value.doubts != 0) return value;
  return Scalar::partly(
      value.bits, is_placed_by_build(value.bits, op.width == 32 ? Space::Lds : Space::Flat) ? op.mask() : 0,
      kAddress);
}

u64 checked_length(Wave& wave, const Op& op, unsigned lane) {
  const Scalar length = wave[op.inputs[2]].get(lane);
  if ((length.doubts & (kPoison | kUndef)) != 0) stop_undefined("a length that is poison or undef");
  if (length.doubts != 0)
    wave.machine.note_open_choice("a length follows from a value that builds may choose", op.site);
  return length.bits;
}

// The largest aligned scalar that starts here.
unsigned piece_at(u64 addresses, u64 left, unsigned most) {
  return std::min<u64>(u64{1} << std::countr_zero(addresses | most), std::bit_floor(left));
}

// Whether the bytes of all lanes can be moved at once, and mean what they say.
bool is_plain(const Wave& wave, const Op& op) {
  return !op.has(kAtomic | kVolatile) && op.width >= 8 && std::has_single_bit(op.width) &&
         !std::has_single_bit(wave.active);
}

// Returns false if it has done nothing that counts.
bool load_lanes(Wave& wave, const Op& op, Access& access) {
  alignas(32) LaneValues offsets;
  Region* region = access.locate_lanes(wave[op.inputs[0]], size_of(op), offsets);
  if (region == nullptr) return false;
  Register& result = wave.result(op);
  region->read_lanes(offsets, wave.active, size_of(op), result);
  if (op.has(kPointer) && result.doubtful != 0) return false;
  if (region->is_shared()) access.note_loads(*region, offsets, size_of(op));
  if (result.is_alike_in(wave.active)) result.fill({result.values[first_lane(wave.active)]}, wave.active);
  return true;
}

bool store_lanes(Wave& wave, const Op& op, Access& access) {
  alignas(32) LaneValues offsets;
  Region* region = access.locate_lanes(wave[op.inputs[0]], size_of(op), offsets);
  if (region == nullptr || (op.has(kPointer) && region->is_shared())) return false;
  const LaneMask silent = region->write_lanes(offsets, wave.active, size_of(op), wave[op.inputs[1]]);
  if (region->is_shared()) access.note_stores(*region, offsets, size_of(op), silent);
  return true;
}

bool update_lanes(Wave& wave, const Op& op, Access& access) {
  alignas(32) LaneValues offsets;
  const unsigned size = size_of(op);
  Region* region = access.locate_lanes(wave[op.inputs[0]], size, offsets);
  if (region == nullptr || !access.note_commuting(*region, offsets, size)) return false;
  const Register& values = wave[op.inputs[1]];
  for (const unsigned lane : Each{wave.active}) {
    const std::array in{region->read(offsets[lane], size), values.get(lane)};
    region->write(offsets[lane], size, op.rule(op, in.data()));
  }
  wave.result(op).fill({}, wave.active);
  return true;
}

}  // namespace

void run_load(Wave& wave, const Op& op) {
  const Register& pointer = wave[op.inputs[0]];
  const LaneMask active = wave.active;
  const unsigned size = size_of(op);
  const Element element = element_of(op);
  Register& result = wave.result(op);
  Access access(wave, op, op.space, false);
  const auto locate = [&](unsigned lane) {
    return access.locate(access.address(pointer, lane) + op.immediate, size, lane, op.log_alignment);
  };
  const Access::Place first = locate(first_lane(active));
  u64 digest = first.offset;
  if (first.region->kind != Region::Kind::Private && pointer.is_alike_in(active)) {
    result.fill(as_loaded(op, access.load(first, size, active, element)), active);
    digest += result.values[0] << 20;
  } else if (!is_plain(wave, op) || !load_lanes(wave, op, access)) {
    result.start();
    u64 any = 0;
    u64 all = kAllBits;
    for (const unsigned lane : Each{active}) {
      const Scalar value = as_loaded(op, access.load(locate(lane), size, mask_of(lane), element));
      result.set(lane, value);
      any |= value.bits;
      all &= value.bits;
      digest = digest * 33 + value.bits;
    }
    if (any == all) {
      result.is_uniform = true;
      result.values[0] = any;
    }
  }
  if (op.has(kAtomic | kVolatile) && first.region->is_shared()) wave.polled(op, digest);
}

void run_store(Wave& wave, const Op& op) {
  const Register& pointer = wave[op.inputs[0]];
  const Register& value = wave[op.inputs[1]];
  const LaneMask active = wave.active;
  const unsigned size = size_of(op);
  Access access(wave, op, op.space, true);
  const auto locate = [&](unsigned lane) {
    return access.locate(access.address(pointer, lane) + op.immediate, size, lane, op.log_alignment);
  };
  const auto store = [&](unsigned lane, LaneMask lanes) {
    const Access::Place place = locate(lane);
    access.store(place, size, lanes, as_stored(op, value.get(lane), *place.region));
  };
  if (locate(first_lane(active)).region->is_shared() && pointer.is_alike_in(active) &&
      value.is_alike_in(active)) {
    store(first_lane(active), active);
  } else if (op.has(kAtomic | kVolatile)) {
    for_lanes_in_order(wave, [&](unsigned lane) { store(lane, mask_of(lane)); });
  } else if (!is_plain(wave, op) || !store_lanes(wave, op, access)) {
    for (const unsigned lane : Each{active}) store(lane, mask_of(lane));
  }
}

void run_atomic(Wave& wave, const Op& op) {
  const unsigned size = size_of(op);
  Register& result = wave.result(op);
  result.start();
  Access access(wave, op, op.space, true);
  if (op.has(kCommutes) && wave.drops_result_of(op) && update_lanes(wave, op, access)) return;
  u64 digest = 0;
  for_lanes_in_order(wave, [&](unsigned lane) {
    const u64 address = access.address(wave[op.inputs[0]], lane) + op.immediate;
    const Access::Place place = access.locate(address, size, lane, op.log_alignment);
    std::array<Scalar, 3> in{as_loaded(op, access.load(place, size, mask_of(lane), element_of(op)))};
    for (size_t i = 1; i < op.inputs.size(); ++i) in[i] = wave[op.inputs[i]].get(lane);
    access.store(place, size, mask_of(lane), as_stored(op, op.rule(op, in.data()), *place.region));
    result.set(lane, in[0]);
    digest = digest * 33 + in[0].bits + address;
  });
  wave.polled(op, digest);
}

void run_fence(Wave& wave, const Op& op) {
  Ordering& ordering = wave.ordering;
  if (op.has(kWithinWave)) {
    ++ordering.epoch;
    return;
  }
  if (op.has(kAcquires | kReleases) && !op.has(kSparesGlobal)) wave.machine.note_scope(op);
  if (op.has(kSequential) && !op.has(kSparesGlobal)) wave.sequential.note_fence(op, wave.active);
  if (op.has(kAcquires)) ordering.acquire(widest_scope(op), !op.has(kSparesGlobal));
  if (op.has(kReleases)) ordering.release(widest_scope(op), !op.has(kSparesGlobal));
  if (op.has(kReleases) && !op.has(kSparesLds)) wave.has_unreleased_lds = false;
}

void run_copy_memory(Wave& wave, const Op& op) {
  Access writer(wave, op, op.space, true);
  Access reader(wave, op, static_cast<Space>(op.immediate), false);
  for (const unsigned lane : Each{wave.active}) {
    const u64 length = checked_length(wave, op, lane);
    if (length == 0) continue;
    const u64 to = writer.address(wave[op.inputs[0]], lane);
    const u64 from = reader.address(wave[op.inputs[1]], lane);
    const bool overlaps = to != from && (to - from < length || from - to < length);
    if (overlaps && op.has(kExact)) stop_undefined("a memcpy between overlapping places");
    const auto move = [&](u64 at, u64 size) {
      const Access::Place source = reader.locate(from + at, size, lane, at == 0 ? op.input_width : 0);
      const Access::Place target = writer.locate(to + at, size, lane, at == 0 ? op.log_alignment : 0);
      for (u64 done = 0; source.region->kind == Region::Kind::Made && done < size; done += 4)
        wave.machine.memory.make(*source.region, source.offset + done, std::min<u64>(4, size - done),
                                 Element::Integer);
      if (source.region->is_shared()) reader.note_load(source, size, mask_of(lane));
      const bool changes = target.region->copy(target.offset, *source.region, source.offset, size);
      if (target.region->is_shared()) writer.note_store(target, size, mask_of(lane), changes);
    };
    const auto room = [](u64 address) {
      return GlobalMemory::kPageBytes - address % GlobalMemory::kPageBytes;
    };
    for (u64 at = 0; at < length;) {
      const u64 size = overlaps ? length : std::min({length - at, room(to + at), room(from + at)});
      move(at, size);
      wave.machine.charge(size / 256);
      at += size;
    }
  }
}

void run_fill_memory(Wave& wave, const Op& op) {
  Access access(wave, op, op.space, true);
  for (const unsigned lane : Each{wave.active}) {
    const u64 length = checked_length(wave, op, lane);
    if (length == 0) continue;
    const u64 to = access.address(wave[op.inputs[0]], lane);
    const Scalar byte = wave[op.inputs[1]].get(lane);
    for (u64 at = 0; at < length;) {
      const unsigned size = piece_at(to + at, length - at, 8);
      const u64 repeat = low_bits(8 * size) / 0xff;
      access.store(access.locate(to + at, size, lane, at == 0 ? op.log_alignment : 0), size, mask_of(lane),
                   Scalar::partly(byte.bits * repeat, (byte.unknown & 0xff) * repeat, byte.doubts));
      at += size;
      if (at % 256 < size) wave.machine.charge(1);
    }
  }
}

void run_touch(Wave& wave, const Op& op) {
  if (!wave.machine.memory.is_made_up()) return;
  Access access(wave, op, op.space, false);
  for (const unsigned lane : Each{wave.active}) {
    const auto [region, offset] =
        access.locate(access.address(wave[op.inputs[0]], lane) + op.immediate, size_of(op), lane);
    if (region->kind == Region::Kind::Made)
      wave.machine.memory.make(*region, offset, size_of(op), element_of(op));
  }
}

// A lane has a word, even for a smaller load, and four words for three.
void run_load_to_lds(Wave& wave, const Op& op) {
  const unsigned size = size_of(op);
  const Register& lds = wave[op.inputs[1]];
  if (!lds.is_alike_in(wave.active)) stop_undefined("a load to LDS whose lanes disagree about the place");
  Access reader(wave, op, op.space, false);
  Access writer(wave, op, Space::Lds, true);
  for (const unsigned lane : Each{wave.active}) {
    const u64 from = reader.address(wave[op.inputs[0]], lane) + op.immediate;
    const u64 to = writer.address(lds, lane) + op.immediate + lane * (size > 4 ? 16 : 4);
    for (unsigned at = 0; at < size; at += 4) {
      const unsigned piece = std::min(size, 4U);
      const bool is_in_range = op.inputs.size() == 2 || wave[op.inputs[2]].value(lane) != 0;
      const Scalar value = is_in_range ? reader.load(reader.locate(from + at, piece, lane), piece,
                                                     mask_of(lane), Element::Integer)
                                       : Scalar{};
      writer.store(writer.locate(to + at, 4, lane), 4, mask_of(lane), piece == 4 ? value : value.as_bits());
    }
  }
  // The whole wave makes this store.
  ++wave.ordering.epoch;
}

}  // namespace lanediff::reference
