#include "emulator/transfer.h"

#include <atomic>

#include "emulator/dword_moves.h"

namespace lanediff {
namespace {

using Kind = MemoryOperation::Kind;
using HalfOf = MemoryOperation::Half;

template <class T, class Change>
T exchange_atomically(u8* at, Change change) {
  std::atomic_ref<T> word(*reinterpret_cast<T*>(at));
  T old = word.load();
  while (!word.compare_exchange_weak(old, static_cast<T>(change(old)))) {
  }
  return old;
}

u64 lane_value(const Lanes* registers, unsigned lane, unsigned bytes) {
  return registers[0][lane] | (bytes == 8 ? u64{registers[1][lane]} << 32 : 0);
}

}  // namespace

u64 update_atomically(u8* at, const MemoryOperation& operation, u64 data, u64 second_data, u32 mode) {
  const auto change = [&](u64 old) { return operation.update(old, data, second_data, mode); };
  return operation.bytes == 4 ? exchange_atomically<u32>(at, change) : exchange_atomically<u64>(at, change);
}

Transfer::Transfer(MemoryPort& port, Wave& wave, const Instruction& instruction)
    : port_(port), wave_(wave), instruction_(instruction), operation_(instruction.opcode->memory) {}

Transfer::Piece Transfer::whole() const {
  const Operand& data = instruction_.sources[kData];
  return {.bytes = operation_.bytes,
          .data = data ? &wave_.registers.vector(data.reg) : nullptr,
          .data_register = data.reg};
}

Transfer::Piece Transfer::dword(unsigned index) const {
  const Piece all = whole();
  return {4, index, all.data != nullptr ? all.data + index : nullptr,
          static_cast<Reg>(all.data_register + index)};
}

void Transfer::move(Access::Space space, u64 lanes, const Addresses& addresses, const Piece& piece) {
  if (lanes == 0) return;
  const bool to_lds = instruction_.addressing.to_lds;
  const Reg first =
      operation_.kind == Kind::Load ? instruction_.result.reg + piece.dword : piece.data_register;
  const RegisterRange data{first, static_cast<u16>(to_lds ? 0 : (piece.bytes + 3) / 4)};
  Access access{space, operation_.kind, lanes, addresses, piece.bytes, data};
  port_.locate(wave_, instruction_, access);
  if (access.lanes == lanes && piece.bytes >= 4 && !to_lds && operation_.kind != Kind::Atomic &&
      move_dwords(access, piece))
    return;
  const LanePointers& pointers = port_.point(wave_, access);
  if (to_lds) {
    load_to_lds(lanes, pointers, piece);
  } else if (operation_.kind == Kind::Load) {
    load_lanes(lanes, pointers, piece);
  } else if (operation_.kind == Kind::Store) {
    store_lanes(lanes, pointers, piece);
  } else {
    update_lanes(space, lanes, pointers, piece);
  }
}

bool Transfer::move_dwords(const Access& access, const Piece& piece) {
  const bool is_scratch = access.space == Access::Space::Scratch;
  if (is_scratch ? access.survey->set_bits % 4 != 0 : access.host_origin == 0) return false;
  if (operation_.kind == Kind::Store) {
    is_scratch ? store_to_rows(access, wave_.scratch.rows(), piece.data) : store_dwords(access, piece.data);
  } else {
    Lanes* result = &wave_.registers.vector(access.data.first);
    is_scratch ? load_from_rows(access, wave_.scratch.rows(), result) : load_dwords(access, result);
  }
  return true;
}

void Transfer::refuse(u64 lanes, const Piece& piece) {
  if (lanes == 0) return;
  std::array<u8, 16> zeros{};
  LanePointers from;
  from.fill(zeros.data());
  if (instruction_.addressing.to_lds) {
    load_to_lds(lanes, from, piece);
  } else if (instruction_.result) {
    load_lanes(lanes, from, piece);
  }
}

u32 Transfer::load_narrow(const u8* from) const {
  const u32 raw = operation_.bytes == 1 ? *from : load<u16>(from);
  return operation_.is_signed ? static_cast<u32>(sign_extend(raw, operation_.bytes * 8)) : raw;
}

void Transfer::load_lanes(u64 lanes, const LanePointers& from, const Piece& piece) {
  Lanes* result = &wave_.registers.vector(instruction_.result.reg + piece.dword);
  for (unsigned i = 0; i < piece.bytes / 4; ++i) {
    u32* __restrict dwords = result[i].data();
    for_each_lane(lanes, [&, i](unsigned lane) { dwords[lane] = load<u32>(from[lane] + 4 * i); });
  }
  if (piece.bytes >= 4) return;
  const unsigned shift = operation_.half == HalfOf::High ? 16 : 0;
  const u32 written = operation_.half == HalfOf::Whole ? ~0U : 0xffffU << shift;
  const u32 kept = instruction_.keeps_part_of_result() ? ~written : 0;
  const unsigned spare = operation_.is_signed ? 32 - 8 * operation_.bytes : 0;
  const auto load_each = [&, shift, written, kept, spare]<class T>(T) {
    u32* __restrict dwords = result->data();
    for_each_lane(lanes, [&](unsigned lane) {
      const auto value = static_cast<u32>(static_cast<i32>(u32{load<T>(from[lane])} << spare) >> spare);
      dwords[lane] = (dwords[lane] & kept) | (value << shift & written);
    });
  };
  operation_.bytes == 1 ? load_each(u8{}) : load_each(u16{});
}

// CDNA4, sections 9.1.9 and 10.3: each lane has a slot of one dword, or of four for the wide loads.
void Transfer::load_to_lds(u64 lanes, const LanePointers& from, const Piece& piece) {
  const unsigned bytes = std::max(piece.bytes, 4U);
  const u32 base_mask = std::bit_ceil(port_.dispatch().subtarget().lds_bytes) - 4;
  const u32 base =
      (wave_.registers.scalars[kM0] & base_mask) + instruction_.addressing.offset + 4 * piece.dword;
  std::array<std::array<u8, 16>, kMaxLanes> loaded;
  LaneAddresses addresses;
  for (const unsigned lane : LanesOf(lanes)) {
    if (piece.bytes < 4) {
      store(loaded[lane].data(), load_narrow(from[lane]));
    } else {
      std::memcpy(loaded[lane].data(), from[lane], bytes);
    }
    addresses[lane] = base + lane * (operation_.bytes > 4 ? 16 : 4);
  }
  const LanePointers& to =
      port_.open(wave_, instruction_, {Access::Space::Lds, Kind::Store, lanes, addresses, bytes, {}});
  for (const unsigned lane : LanesOf(lanes)) std::memcpy(to[lane], loaded[lane].data(), bytes);
}

// Where lanes store to one address, the highest wins.
void Transfer::store_lanes(u64 lanes, const LanePointers& to, const Piece& piece) const {
  if (piece.bytes >= 4) {
    for_each_lane(lanes, [&](unsigned lane) {
      for (unsigned i = 0; i < piece.bytes / 4; ++i) store(to[lane] + 4 * i, piece.data[i][lane]);
    });
    return;
  }
  const unsigned shift = operation_.half == HalfOf::High ? 16 : 0;
  for_each_lane(lanes, [&](unsigned lane) {
    const u32 value = piece.data[0][lane] >> shift;
    if (piece.bytes == 1) {
      *to[lane] = static_cast<u8>(value);
    } else {
      store(to[lane], static_cast<u16>(value));
    }
  });
}

void Transfer::update_lanes(Access::Space space, u64 lanes, const LanePointers& at, const Piece& piece) {
  Registers& registers = wave_.registers;
  // CDNA4, section 9.2.2; RDNA3 and RDNA4, section 13.2.
  constexpr u32 kFlushesF32 = mode::kKeepOtherInputDenormals | mode::kKeepOtherOutputDenormals;
  const Subtarget& subtarget = this->subtarget();
  const bool is_lds = space == Access::Space::Lds &&
                      (instruction_.format == Format::Ds || !subtarget.has(Feature::GFX12Insts));
  const u32 denormals = is_lds || subtarget.has(Feature::GlobalAtomicsObeyMode) ? registers.mode
                        : subtarget.has(Feature::GlobalAtomicsFlushF32)         ? kFlushesF32
                                                                                : mode::kLikeHost;
  const Lanes* second =
      operation_.has_second_data ? &registers.vector(instruction_.sources[kSecondData].reg) : piece.data;
  if (piece.bytes == 4 && !port_.is_shared_with_threads(space)) {
    Lanes olds;
    const MemoryOperation::Update update = operation_.update;
    const Lanes* data = piece.data;
    in_lane_order(lanes, port_.disturbance(), [&olds, &at, update, data, second, denormals](unsigned lane) {
      olds[lane] = load<u32>(at[lane]);
      store(at[lane], static_cast<u32>(update(olds[lane], (*data)[lane], (*second)[lane], denormals)));
    });
    for (const unsigned lane : LanesOf(instruction_.result ? lanes : 0))
      registers.vector(instruction_.result.reg + piece.dword)[lane] = olds[lane];
    return;
  }
  in_lane_order(lanes, port_.disturbance(), [&](unsigned lane) {
    const u64 old = update_atomically(at[lane], operation_, lane_value(piece.data, lane, piece.bytes),
                                      lane_value(second, lane, piece.bytes), denormals);
    for (unsigned i = 0; instruction_.result && i < piece.bytes / 4; ++i) {
      registers.vector(instruction_.result.reg + piece.dword + i)[lane] = static_cast<u32>(old >> (32 * i));
    }
  });
}

}  // namespace lanediff
