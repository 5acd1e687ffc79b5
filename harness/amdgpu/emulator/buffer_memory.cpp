// Vega 7nm, section 8.1.5; RDNA3, section 9.4.

#include "emulator/buffer_resource.h"
#include "emulator/formatted_transfer.h"
#include "emulator/memory_instructions.h"
#include "emulator/transfer.h"

namespace lanediff {
namespace {

using Variant = MemoryOperation::Variant;
using RangeCheck = BufferResource::RangeCheck;

class BufferAddresses {
 public:
  BufferAddresses(const Wave& wave, const Instruction& instruction, Family family)
      : wave_(wave),
        resource_(wave.registers, instruction.sources[kScalarBase].reg, family),
        has_index_(instruction.addressing.has_index),
        scalar_offset_(static_cast<u32>(instruction.sources[kScalarOffset].uniform(wave.registers))) {
    const Reg first = instruction.sources[kAddress].reg;
    indices_ = has_index_ ? wave.registers.vector(first) : Lanes{};
    offsets_ = instruction.addressing.has_vector_offset ? wave.registers.vector(first + has_index_) : Lanes{};
    for (u32& offset : offsets_) offset += instruction.addressing.offset;
    // The format field then extends the stride.
    if (resource_.range_check == RangeCheck::ByAccess && resource_.adds_lane_id &&
        instruction.opcode->memory.variant != Variant::Formatted)
      resource_.stride |= bits(resource_.format_word, 18, 15) << 14;
    // An unbound resource holds nothing.
    if (resource_.range_check != RangeCheck::ByAccess && !resource_.adds_lane_id && !resource_.has_format())
      resource_.records = 0;
  }

  bool is_scratch() const {
    return resource_.base - kScratchBase < kMaxWavesPerWorkgroup * kScratchBytesPerWave;
  }

  Access::Space space() const { return is_scratch() ? Access::Space::Scratch : Access::Space::Global; }

  // The addresses of a raw buffer or of the stack, if every active lane's `bytes` are in range.
  std::optional<Addresses> plain_addresses(unsigned bytes, bool stores, Survey& survey) const {
    const u64 exec = wave_.registers.exec();
    const unsigned wave_size = wave_.registers.wave_size;
    const u64 start = resource_.base + scalar_offset_;
    const u64 in_scratch = start - wave_.scratch_address();
    const bool is_stack = resource_.is_swizzled && resource_.adds_lane_id && resource_.element_bytes == 4 &&
                          resource_.index_stride == wave_size && in_scratch < kScratchBytesPerWave &&
                          (in_scratch & (4 * wave_size - 1)) == 0 && is_scratch();
    const bool is_raw = !resource_.is_swizzled && !resource_.adds_lane_id && !is_scratch();
    if (exec == 0 || has_index_ || !(is_stack || is_raw)) return std::nullopt;
    const u64 skipped = is_raw ? start : in_scratch >> std::countr_zero(wave_size);
    Addresses addresses(is_raw ? start : 0, offsets_, nullptr, is_raw ? 0 : skipped);
    survey.take(addresses, exec, bytes);
    addresses.survey = &survey;
    if (survey.pattern == Survey::Pattern::Far || survey.extent.first < skipped) return std::nullopt;
    const u64 end = survey.extent.end - skipped;
    // With no index, only a lane's own number may put it out of range where a further offset is not.
    if (!is_in_range(std::bit_width(exec) - 1, end)) return std::nullopt;
    // Lanes that overlap in part would store in another order than dword by dword.
    if (is_raw && stores && bytes > 4 && ((survey.set_bits & (bytes - 1)) != 0 || bytes == 12) &&
        survey.pattern == Survey::Pattern::Near)
      return std::nullopt;
    if (is_raw) return addresses;
    if (end > kScratchBytesPerWave || survey.set_bits % 4 + bytes > std::max(bytes, 4U)) return std::nullopt;
    return addresses;
  }

  // Finds the active lanes' addresses, and returns those of them that are in range.
  u64 locate(LaneAddresses& addresses, u32 skipped, unsigned bytes) const {
    u64 in_range = 0;
    for (const unsigned lane : LanesOf(wave_.registers.exec())) {
      addresses[lane] = address(lane, skipped);
      if (is_in_range(lane, u64{offsets_[lane]} + skipped + bytes)) in_range |= lane_bit(lane);
    }
    return in_range;
  }

  // Of the bytes `skipped` into what the lane moves.
  u64 address(unsigned lane, u32 skipped) const {
    const u32 index = index_of(lane);
    // RDNA4, section 9.4.2: the scalar offset is swizzled too.
    const u32 swizzled_part = resource_.is_swizzled && resource_.family == Family::Gfx12 ? scalar_offset_ : 0;
    const u32 offset = offsets_[lane] + skipped + swizzled_part;
    const u64 start = resource_.base + scalar_offset_ - swizzled_part;
    if (!resource_.is_swizzled) return start + u64{index} * resource_.stride + offset;
    const u32 within = resource_.element_bytes - 1;
    const u32 row =
        (index >> std::countr_zero(resource_.index_stride)) * resource_.stride + (offset & ~within);
    const u32 column = (index & (resource_.index_stride - 1)) * resource_.element_bytes + (offset & within);
    const u64 swizzled = start + static_cast<i32>(row * resource_.index_stride + column);
    return is_scratch() ? scratch_offset(wave_, lane, swizzled) : swizzled;
  }

  bool is_in_range(unsigned lane, u64 end) const {
    const auto is_in_record = [&] { return index_of(lane) < resource_.records && end <= resource_.stride; };
    switch (resource_.range_check) {
      case RangeCheck::IndexAndOffset: return is_in_record();
      case RangeCheck::Index: return index_of(lane) < resource_.records;
      case RangeCheck::NotEmpty: return resource_.records != 0;
      case RangeCheck::Bytes:
        return resource_.is_swizzled && resource_.stride != 0 ? is_in_record()
                                                              : end + scalar_offset_ <= resource_.records;
      case RangeCheck::ByAccess: break;
    }
    if (resource_.adds_lane_id && !has_index_) return true;
    // GCN 3 counts the records of a linear buffer in bytes, by Mesa's account.
    if (resource_.family == Family::Gfx8 && !resource_.is_swizzled)
      return u64{index_of(lane)} * resource_.stride + end + scalar_offset_ <= resource_.records;
    if (has_index_ && resource_.stride != 0) return indices_[lane] < resource_.records;
    // The manuals leave the scalar offset out, and hardware does not (docs/errata.md).
    return end + (resource_.is_swizzled ? 0 : scalar_offset_) <= resource_.records;
  }

 private:
  u32 index_of(unsigned lane) const { return indices_[lane] + (resource_.adds_lane_id ? lane : 0); }

  const Wave& wave_;
  BufferResource resource_;
  bool has_index_;
  u32 scalar_offset_;
  Lanes indices_;
  Lanes offsets_;
};

void move_formatted(MemoryPort& port, Wave& wave, const Instruction& instruction,
                    const BufferAddresses& buffer) {
  FormattedTransfer transfer(port, wave, instruction);
  LaneAddresses addresses;
  const u64 in_range = buffer.locate(addresses, 0, transfer.bytes());
  transfer.move(buffer.space(), in_range, addresses);
}

void store_from_lds(MemoryPort& port, Wave& wave, const Instruction& instruction,
                    const BufferAddresses& buffer) {
  using Kind = MemoryOperation::Kind;
  LaneAddresses addresses;
  const u64 lanes = buffer.locate(addresses, 0, 4);
  const LanePointers from = port.open(
      wave, instruction, {Access::Space::Lds, Kind::Load, lanes, lds_slots(wave, instruction), 4, {}});
  const LanePointers& to =
      port.open(wave, instruction, {buffer.space(), Kind::Store, lanes, addresses, 4, {}});
  for_each_lane(lanes, [&](unsigned lane) { std::memcpy(to[lane], from[lane], 4); });
}

}  // namespace

void execute_buffer(MemoryPort& port, Wave& wave, const Instruction& instruction) {
  const MemoryOperation& operation = instruction.opcode->memory;
  const BufferAddresses buffer(wave, instruction, port.dispatch().subtarget().family);
  if (operation.variant == Variant::Formatted) return move_formatted(port, wave, instruction, buffer);
  if (operation.variant == Variant::DataFromLds) return store_from_lds(port, wave, instruction, buffer);
  Transfer transfer(port, wave, instruction);
  const u64 exec = wave.registers.exec();
  Survey survey;
  if (const std::optional<Addresses> plain =
          buffer.plain_addresses(operation.bytes, operation.kind == MemoryOperation::Kind::Store, survey);
      plain && !instruction.addressing.to_lds)
    return transfer.move(buffer.space(), exec, *plain, transfer.whole());
  // Each dword has its own range check and, when swizzled, its own row.
  const unsigned pieces = operation.kind == MemoryOperation::Kind::Atomic ? 1 : (operation.bytes + 3) / 4;
  for (unsigned i = 0; i < pieces; ++i) {
    const Transfer::Piece piece = pieces == 1 ? transfer.whole() : transfer.dword(i);
    LaneAddresses addresses;
    const u64 in_range = buffer.locate(addresses, 4 * i, piece.bytes);
    transfer.move(buffer.space(), in_range, addresses, piece);
    transfer.refuse(exec & ~in_range, piece);
  }
}

}  // namespace lanediff
