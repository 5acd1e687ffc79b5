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

// How a family lays out a resource.
struct ResourceLayout {
  // Null where the data and number formats have a field each.
  const Pairs* pairs;
  u8 last_format_bit;
  u8 swizzle_bit;
  bool has_oob_select;
  // A second swizzle bit chooses elements of 16 bytes.
  bool has_wide_elements;
  // Two bits give the size of an element instead.
  bool has_element_size = false;
  bool has_stride_scale = false;
};

ResourceLayout layout_of(Family family) {
  switch (family) {
    case Family::Gfx8: return {nullptr, 18, 63, false, false, true};
    case Family::Gfx9: return {nullptr, 18, 63, false, false};
    case Family::Gfx10: return {&kGfx10Pairs, 18, 63, true, false};
    case Family::Gfx11: return {&kGfx11Pairs, 17, 62, true, true};
    case Family::Gfx12: break;
  }
  return {&kGfx11Pairs, 17, 62, true, true, false, true};
}

u32 format_field(const BufferResource& resource) {
  const u32 word = resource.format_word;
  const ResourceLayout layout = layout_of(resource.family);
  if (layout.pairs != nullptr) return bits(word, layout.last_format_bit, 12);
  return bits(word, 18, 15) == 0 ? 0 : bits(word, 18, 15) | bits(word, 14, 12) << 4;
}

}  // namespace

FormatCodes typed_format(Family family, u32 field) {
  const Pairs* pairs = layout_of(family).pairs;
  return pairs != nullptr ? numbered_format(*pairs, field)
                          : FormatCodes{bits(field, 3, 0), bits(field, 6, 4)};
}

BufferResource::BufferResource(const Registers& registers, Reg first, Family resource_family)
    : family(resource_family),
      records(registers.scalars[first + 2]),
      format_word(registers.scalars[first + 3]) {
  const ResourceLayout layout = layout_of(family);
  const u64 low = registers.pair(first);
  base = low & low_bits(48);
  stride = bits(low, 61, 48);
  is_swizzled = bit(low, layout.swizzle_bit);
  index_stride = 8U << bits(format_word, 22, 21);
  adds_lane_id = bit(format_word, 23);
  if (layout.has_oob_select) range_check = static_cast<RangeCheck>(bits(format_word, 29, 28));
  if (layout.has_element_size && is_swizzled) element_bytes = 2U << bits(format_word, 20, 19);
  if (element_bytes < 4) throw Unsupported("the emulator swizzles no elements of 2 bytes");
  if (layout.has_stride_scale) stride *= std::array{1, 4, 8, 32}[bits(format_word, 19, 18)];
  if (!layout.has_wide_elements || !bit(low, 63)) return;
  if (!is_swizzled) throw Unsupported("the buffer resource has a reserved kind of swizzling");
  element_bytes = 16;
}

FormatCodes BufferResource::format() const { return typed_format(family, format_field(*this)); }

bool BufferResource::has_format() const { return format_field(*this) != 0; }

std::array<u32, 4> scratch_resource(Family family, u64 base, unsigned wave_size) {
  constexpr u32 kAddsLaneId = 1U << 23;
  constexpr u32 kDwordElements = 1U << 19;
  constexpr u32 kUnchecked = static_cast<u32>(BufferResource::RangeCheck::NotEmpty) << 28;
  const ResourceLayout layout = layout_of(family);
  const u32 index_stride = std::countr_zero(wave_size / 8) << 21;
  return {static_cast<u32>(base), static_cast<u32>(base >> 32) | 1U << (layout.swizzle_bit - 32), ~0U,
          kAddsLaneId | index_stride | (layout.has_element_size ? kDwordElements : 0) |
              (layout.has_oob_select ? kUnchecked : 0)};
}

}  // namespace lanediff
