// Vega 7nm, section 8.1.5; RDNA3 and RDNA4, section 9.4.

#include <gmock/gmock.h>

#include <optional>

#include "emulator/instruction_tests/memory_routes.h"

namespace lanediff::oracle {
namespace {

struct Layout {
  BufferResource resource;
  bool has_index;
  bool has_offset;
};

constexpr u32 kInstructionOffset = 4;
constexpr u32 kScalarOffset = 32;

// RDNA3, table 46.
bool is_out_of_range(const BufferResource& resource, u64 index, u64 end) {
  const bool is_past_record = index >= resource.records || end > resource.stride;
  switch (resource.range_check) {
    case 0: return is_past_record;
    case 1: return index >= resource.records;
    case 2: return resource.records == 0;
    default:
      return resource.swizzles && resource.stride != 0 ? is_past_record
                                                       : end + kScalarOffset > resource.records;
  }
}

bool is_out_of_range_before_rdna(const Layout& layout, Family family, u64 index, u64 offset) {
  const BufferResource& resource = layout.resource;
  if (resource.adds_lane) return false;
  // Unless it swizzles, GCN 3 counts bytes whatever the stride, as Mesa's texel buffers show.
  if (family == Family::Gfx8 && !resource.swizzles)
    return index * resource.stride + offset + kScalarOffset >= resource.records;
  if (layout.has_index) return resource.stride != 0 && index >= resource.records;
  return !resource.swizzles && offset + kScalarOffset >= resource.records;
}

// Where dword `part` of a lane's access lies, unless it is out of range.
std::optional<u32> place_of(const Layout& layout, const State& x, unsigned lane, unsigned part,
                            unsigned bytes) {
  BufferResource resource = layout.resource;
  const Family family = x.platform.family();
  if (family == Family::Gfx12) resource.stride *= std::array{1, 4, 8, 32}[resource.stride_scale];
  const u64 vector_index = layout.has_index ? x.v[2][lane] : 0;
  const u64 index = vector_index + (resource.adds_lane ? lane : 0);
  const u64 offset =
      (layout.has_offset ? x.v[2 + layout.has_index][lane] : 0) + kInstructionOffset + 4 * part;
  if (x.platform.is_rdna() ? is_out_of_range(resource, index, offset + bytes)
                           : is_out_of_range_before_rdna(layout, family, vector_index, offset))
    return {};
  if (!resource.swizzles) return kScalarOffset + index * resource.stride + offset;
  const u64 group = 8 << resource.index_stride;
  const u64 element =
      resource.has_wide_elements && (family == Family::Gfx8 || family >= Family::Gfx11) ? 16 : 4;
  // RDNA 4 swizzles the scalar offset too (docs/errata.md).
  const u64 outside = family == Family::Gfx12 ? 0 : kScalarOffset;
  const u64 inside = offset + kScalarOffset - outside;
  return outside + (index / group * resource.stride + inside / element * element) * group +
         index % group * element + inside % element;
}

void add_scripts(std::vector<Script>& scripts, const Layout& layout) {
  const std::string operands = std::string(layout.has_index && layout.has_offset   ? "v[2:3]"
                                           : layout.has_index || layout.has_offset ? "v2"
                                                                                   : "off") +
                               ", s[8:11], s12" + (layout.has_index ? " idxen" : "") +
                               (layout.has_offset ? " offen" : "") + " offset:4";
  const auto prepare = [=](State& x) {
    layout.resource.store_in(x);
    x.s[12] = kScalarOffset;
    x.set_pair(kExec, 0xffff'fffe'ffff'f7ff);
    for (const unsigned lane : LanesOf(kAllLanes)) {
      x.v[2][lane] = layout.has_index ? lane : layout.resource.adds_lane ? 8 : 20 * lane;
      x.v[3][lane] = lane % 2 * 8;
    }
  };
  const auto for_each_dword = [=](unsigned bytes, void (*act)(u32& reg, u8* memory)) {
    return [=](State& x) {
      for (const unsigned lane : LanesOf(x.exec())) {
        for (unsigned part = 0; 4 * part < bytes; ++part) {
          const std::optional<u32> place = place_of(layout, x, lane, part, std::min(bytes, 4U));
          act(x.v[4 + part][lane], place ? &x.global.at(*place) : nullptr);
        }
      }
    };
  };
  scripts.push_back(
      {"buffer_load_dwordx4 v[4:7], " + operands, prepare,
       for_each_dword(16, [](u32& reg, u8* memory) { reg = memory != nullptr ? load<u32>(memory) : 0; })});
  scripts.push_back({"buffer_load_ubyte v4, " + operands, prepare,
                     for_each_dword(1, [](u32& reg, u8* memory) { reg = memory != nullptr ? *memory : 0; })});
  scripts.push_back(
      {"buffer_store_dwordx4 v[4:7], " + operands, prepare, for_each_dword(16, [](u32& reg, u8* memory) {
         if (memory != nullptr) store(memory, reg);
       })});
  for (const char* returning : {" glc", " sc0", " th:TH_ATOMIC_RETURN"}) {
    scripts.push_back({"buffer_atomic_swap v4, " + operands + returning, prepare,
                       for_each_dword(4, [](u32& reg, u8* memory) {
                         const u32 old = memory != nullptr ? load<u32>(memory) : 0;
                         if (memory != nullptr) store(memory, reg);
                         reg = old;
                       })});
  }
}

TEST(Instructions, BufferRangeChecksAndSwizzling) {
  std::vector<Script> scripts;
  for (Layout layout : std::initializer_list<Layout>{
           {{.records = 612}, false, true},
           {{.records = 0}, false, true},
           {{.records = 12}, false, false},
           {{.records = 44}, false, false},
           {{.stride = 32, .records = 40}, true, false},
           {{.stride = 48, .records = 40}, true, true},
           {{.stride = 16, .records = 20}, true, false},
           {{.stride = 32, .records = 620}, true, true},
           {{.stride = 32, .records = 0, .adds_lane = true}, false, true},
           {{.stride = 32, .records = 20, .adds_lane = true}, false, true},
           {{.stride = 32, .records = 50, .swizzles = true, .index_stride = 0}, true, true},
           {{.stride = 32, .records = 50, .swizzles = true, .index_stride = 2}, true, false},
           {{.stride = 32, .records = 25, .swizzles = true, .has_wide_elements = true}, true, true},
           {{.stride = 32, .records = 0, .swizzles = true, .index_stride = 1, .adds_lane = true},
            false,
            true},
           {{.stride = 0, .records = 0, .swizzles = true, .index_stride = 3, .adds_lane = true},
            false,
            false},
       }) {
    for (const u32 range_check : {0, 1, 2, 3}) {
      layout.resource.range_check = range_check;
      add_scripts(scripts, layout);
    }
  }
  const size_t first_scaled = scripts.size();
  for (const u32 scale : {1, 2, 3})
    add_scripts(scripts,
                {{.stride = scale == 3 ? 1U : 6U, .records = 25, .range_check = 0, .stride_scale = scale},
                 true,
                 true});
  restrict_from(scripts, first_scaled, kRdna4);
  expect_scripts(scripts);
}

TEST(Instructions, BufferEdgeCases) {
  const auto only_lane = [](unsigned lane, BufferResource resource, u32 offset) {
    return [=](State& x) {
      resource.store_in(x);
      x.set_pair(kExec, lane_bit(lane));
      x.s[12] = 0;
      x.v[2][lane] = offset;
    };
  };
  const std::string load_dword = "buffer_load_dword v4, v2, s[8:11], s12 offen";
  expect_scripts({
      // How kernels switch a lane off.
      {load_dword, only_lane(0, {.records = 64}, 0x80000000), [](State& x) { x.v[4][0] = 0; }},
      // An atomic is in range as a whole or not at all.
      {"buffer_atomic_add_x2 v[4:5], v2, s[8:11], s12 offen", only_lane(0, {.records = 12}, 8), nothing},
      {"buffer_load_short_d16_hi v4, v2, s[8:11], s12 offen", only_lane(0, {.records = 0}, 0),
       [](State& x) { x.v[4][0] &= x.has_ecc() ? 0 : 0xffff; }},
      {"buffer_load_dword v2, s[8:11], s12 offen lds",
       [=](State& x) { only_lane(2, {.records = 0}, 0)(x), x.s[kM0] = 16; },
       [](State& x) { store<u32>(&x.lds[24], 0); }},
  });
  // With the lane added, the stride has 18 bits.
  expect_scripts(
      {{load_dword,
        only_lane(1, {.base = State::global_address() - 0x14000, .stride = 0x14008, .adds_lane = true}, 0),
        [](State& x) { x.v[4][1] = load<u32>(&x.global[8]); }}},
      platforms_where(kBeforeRdna));
  expect_scripts(
      {
          // A resource with no format is unbound.
          {load_dword, only_lane(0, {.format = {}}, 0), [](State& x) { x.v[4][0] = 0; }},
          {"buffer_store_dword v4, v2, s[8:11], s12 offen", only_lane(0, {.format = {}}, 0), nothing},
          {"buffer_load_dword v4, v2, s[8:11], null offen offset:4095", only_lane(0, {}, 1),
           [](State& x) { x.v[4][0] = load<u32>(&x.global[4096]); }},
          {"buffer_load_dword v4, v2, s[8:11], m0 offen",
           [=](State& x) { only_lane(0, {}, 4)(x), x.s[kM0] = 20; },
           [](State& x) { x.v[4][0] = load<u32>(&x.global[24]); }},
      },
      platforms_where(kRdna));
  const auto reserved_swizzling = [=](State& x) { only_lane(0, {}, 0)(x), x.s[9] |= 1U << 31; };
  EXPECT_THAT(refusal_of({"gfx1100", 32}, load_dword, reserved_swizzling), testing::HasSubstr("reserved"));
}

}  // namespace
}  // namespace lanediff::oracle
