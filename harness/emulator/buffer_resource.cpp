#include "emulator/buffer_resource.h"

#include "support/error.h"

namespace lanediff {
namespace {

// For each data format, a bit for each number format that goes with it. RDNA counts those pairs from 1
// (RDNA2, section 8.2.8; RDNA3, section 10.7).
using Pairs = std::array<u8, 15>;
constexpr u8 kNoFloat = 0x3f;
constexpr u8 kAny = 0xbf;
constexpr u8 kWide = 0xb0;
constexpr u8 kFloat = 0x80;
constexpr u8 kUnscaled = 0x33;
constexpr Pairs kGfx10Pairs{0,        kNoFloat, kAny,     kNoFloat, kWide, kAny,  kAny, kAny,
                            kNoFloat, kNoFloat, kNoFloat, kWide,    kAny,  kWide, kWide};
constexpr Pairs kGfx11Pairs{0,         kNoFloat, kAny,     kNoFloat, kWide, kAny,  kFloat, kFloat,
                            kUnscaled, kNoFloat, kNoFloat, kWide,    kAny,  kWide, kWide};

FormatCodes numbered_format(const Pairs& pairs, u32 wanted) {
  if (wanted == 0) return {};
  u32 count = 0;
  for (unsigned data = 0; data < pairs.size(); ++data) {
    for (const unsigned number : LanesOf(pairs[data])) {
      if (++count == wanted) return {data, number};
    }
  }
  throw Unsupported("the manuals give buffer format {} no meaning", wanted);
}

u32 format_field(const BufferResource& resource) {
  const u32 word = resource.format_word;
  if (resource.family == Family::Gfx9)
    return bits(word, 18, 15) == 0 ? 0 : bits(word, 18, 15) | bits(word, 14, 12) << 4;
  return bits(word, resource.family == Family::Gfx10 ? 18 : 17, 12);
}

}  // namespace

FormatCodes typed_format(Family family, u32 field) {
  if (family == Family::Gfx9) return {bits(field, 3, 0), bits(field, 6, 4)};
  return numbered_format(family == Family::Gfx10 ? kGfx10Pairs : kGfx11Pairs, field);
}

BufferResource::BufferResource(const Registers& registers, Reg first, Family resource_family)
    : family(resource_family),
      records(registers.scalars[first + 2]),
      format_word(registers.scalars[first + 3]) {
  const u64 low = registers.pair(first);
  base = low & low_bits(48);
  stride = bits(low, 61, 48);
  is_swizzled = bit(low, family == Family::Gfx11 ? 62 : 63);
  index_stride = 8U << bits(format_word, 22, 21);
  adds_lane_id = bit(format_word, 23);
  if (family != Family::Gfx9) range_check = static_cast<RangeCheck>(bits(format_word, 29, 28));
  if (family != Family::Gfx11 || !bit(low, 63)) return;
  if (!is_swizzled) throw Unsupported("the buffer resource has a reserved kind of swizzling");
  element_bytes = 16;
}

FormatCodes BufferResource::format() const { return typed_format(family, format_field(*this)); }

bool BufferResource::has_format() const { return format_field(*this) != 0; }

std::array<u32, 4> scratch_resource(Family family, u64 base, unsigned wave_size) {
  constexpr u32 kAddsLaneId = 1U << 23;
  constexpr u32 kUnchecked = static_cast<u32>(BufferResource::RangeCheck::NotEmpty) << 28;
  const u32 index_stride = std::countr_zero(wave_size / 8) << 21;
  return {static_cast<u32>(base), static_cast<u32>(base >> 32) | 1U << (family == Family::Gfx11 ? 30 : 31),
          ~0U, kAddsLaneId | index_stride | (family == Family::Gfx9 ? 0 : kUnchecked)};
}

}  // namespace lanediff
