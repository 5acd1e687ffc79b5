#include "emulator/formatted_transfer.h"

#include "emulator/buffer_resource.h"
#include "isa/narrow_float.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Kind = MemoryOperation::Kind;

constexpr unsigned kSelectsZero = 0;
constexpr unsigned kSelectsOne = 1;
constexpr unsigned kSelectsX = 4;

}  // namespace

FormattedTransfer::FormattedTransfer(MemoryPort& port, Wave& wave, const Instruction& instruction)
    : port_(port), wave_(wave), instruction_(instruction), operation_(instruction.opcode->memory) {
  const Family family = port.dispatch().subtarget().family;
  const BufferResource resource(wave.registers, instruction.sources[kScalarBase].reg, family);
  const bool is_typed = instruction.format == Format::Mtbuf;
  const u32 word = resource.format_word;
  if (!resource.has_format()) return;
  const FormatCodes codes = is_typed ? typed_format(family, instruction.immediate) : resource.format();
  format_ = BufferFormat(codes.data, codes.number);
  if (resource.is_swizzled && bytes() > resource.element_bytes)
    throw Unsupported("`{}` moves more than an element of a swizzled buffer at once", instruction.text);
  for (unsigned i = 0; i < selects_.size(); ++i) {
    const bool is_stored = i < format_->components();
    selects_[i] = !is_typed ? bits(word, 3 * i + 2, 3 * i) : is_stored ? kSelectsX + i : kSelectsZero;
    const bool is_defined = operation_.kind == Kind::Store
                                ? !is_stored || (i < channels() && selects_[i] == kSelectsX + i)
                                : i >= channels() || selects_[i] <= kSelectsOne ||
                                      selects_[i] - kSelectsX < format_->components();
    if (!is_defined)
      throw Unsupported("the manuals do not say what `{}` does with channel {} of this format",
                        instruction.text, "xyzw"[i]);
  }
}

void FormattedTransfer::move(Access::Space space, u64 in_range, const LaneAddresses& addresses) {
  if (!format_) in_range = 0;
  const Operand& data = operation_.kind == Kind::Load ? instruction_.result : instruction_.sources[kData];
  const LanePointers& pointers = port_.open(
      wave_, instruction_, {space, operation_.kind, in_range, addresses, bytes(), data.registers()});
  if (operation_.kind == Kind::Store) return store_lanes(in_range, pointers);
  if (!instruction_.addressing.to_lds)
    return load_lanes(in_range, pointers, &wave_.registers.vector(data.reg));

  std::array<Lanes, 4> loaded{};
  load_lanes(in_range, pointers, loaded.data());
  const u64 exec = wave_.registers.exec();
  const LanePointers& to = port_.open(
      wave_, instruction_, {Access::Space::Lds, Kind::Store, exec, lds_slots(wave_, instruction_), 4, {}});
  for (const unsigned lane : LanesOf(exec)) store(to[lane], loaded[0][lane]);
}

u32 FormattedTransfer::selected(const BufferFormat::Element& element, unsigned channel) const {
  const unsigned select = selects_[channel];
  if (select == kSelectsZero) return 0;
  if (select == kSelectsOne) return format_->one(operation_.element_bits);
  return format_->read(element, select - kSelectsX, operation_.element_bits);
}

void FormattedTransfer::load_lanes(u64 in_range, const LanePointers& from, Lanes* result) const {
  for (const unsigned lane : LanesOf(wave_.registers.exec())) {
    BufferFormat::Element element{};
    if (bit(in_range, lane)) std::memcpy(element.data(), from[lane], bytes());
    for (unsigned i = 0; i < instruction_.result.dwords && !instruction_.keeps_part_of_result(); ++i)
      result[i][lane] = 0;
    for (unsigned i = 0; i < channels(); ++i)
      set_packed_item(result, lane, item_of(i), operation_.element_bits, selected(element, i));
  }
}

void FormattedTransfer::store_lanes(u64 in_range, const LanePointers& to) const {
  const Lanes* data = &wave_.registers.vector(instruction_.sources[kData].reg);
  for_each_lane(in_range, [&](unsigned lane) {
    BufferFormat::Element element{};
    for (unsigned i = 0; i < format_->components(); ++i) {
      format_->write(element, i, packed_item(data, lane, item_of(i), operation_.element_bits),
                     operation_.element_bits);
    }
    std::memcpy(to[lane], element.data(), bytes());
  });
}

LaneAddresses lds_slots(const Wave& wave, const Instruction& instruction) {
  LaneAddresses addresses;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    addresses[lane] = (wave.registers.scalars[kM0] & 0xfffc) + instruction.addressing.offset + 4 * lane;
  return addresses;
}

}  // namespace lanediff
