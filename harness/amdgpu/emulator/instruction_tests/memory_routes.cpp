#include "emulator/instruction_tests/memory_routes.h"

namespace lanediff::oracle {
namespace {

using Aim = decltype(MemoryRoute::aim);

Aim pointer_from(u64 base) {
  return [=](State& x, unsigned lane, u32 at) { x.set_vector(2, lane, 2, base + at); };
}

// A vector offset with its top bit set must not be taken as negative.
void aim_from_scalar_base(State& x, unsigned lane, u32 at) {
  x.set_pair(8, State::global_address() - 0x90000000);
  x.v[2][lane] = 0x90000000 + at + 8;
}

void aim_raw_buffer(State& x, unsigned lane, u32 at) {
  BufferResource{.base = State::global_address() - 100}.store_in(x);
  x.s[12] = 60;
  x.v[2][lane] = at + 28;
}

void aim_structured_buffer(State& x, unsigned lane, u32 at) {
  BufferResource{.base = State::global_address() - 16, .stride = 48, .range_check = 1}.store_in(x);
  x.v[2][lane] = at / 48;
  x.v[3][lane] = at % 48;
}

void aim_scaled_buffer(State& x, unsigned lane, u32 at) {
  BufferResource{.base = State::global_address() - 8388607, .stride = 12, .range_check = 1, .stride_scale = 1}
      .store_in(x);
  x.v[2][lane] = at / 48;
  x.v[3][lane] = at % 48;
}

// As compiled code does it: the scalar offset counts the bytes of the whole wave. RDNA 4 swizzles it too
// (docs/errata.md).
void aim_scratch_buffer(State& x, unsigned lane, u32 at) {
  BufferResource{.base = State::scratch_address(),
                 .swizzles = true,
                 .index_stride = x.platform.lanes == 64 ? 3U : 2U,
                 .adds_lane = true,
                 .range_check = 2}
      .store_in(x);
  x.s[12] = x.platform.has(Feature::GFX12Insts) ? 8 : 8 * x.platform.lanes;
  x.v[2][lane] = at - 12;
}

}  // namespace

bool MemoryRoute::is_open_where(const SubtargetPredicate& predicate) const {
  return std::ranges::any_of(all_platforms(), [&](const Platform& platform) {
    return only.holds_for(*platform.subtarget) && predicate.holds_for(*platform.subtarget);
  });
}

std::string MemoryRoute::code(const std::string& name, const std::string& result,
                              const std::string& data) const {
  if (family == "buffer")
    return name + ' ' + (data.empty() ? result : data) + (data.empty() && result.empty() ? "" : ", ") +
           address + tail;
  return name + ' ' + (result.empty() ? "" : result + ", ") + address + (data.empty() ? "" : ", " + data) +
         tail;
}

u8* MemoryRoute::memory(State& state, unsigned lane, u32 at) const {
  if (space == Space::Scratch) return &state.scratch[lane * State::kScratchBytes + at];
  return &(space == Space::Lds ? state.lds : state.global)[at];
}

u32 MemoryRoute::place_of(unsigned lane, u32 alignment) const {
  if (is_uniform) return 48;
  const u32 slack = lane * 5 % 16 / alignment * alignment;
  return space == Space::Scratch ? 32 + lane % 3 * 16 + slack : 512 + lane * 37 % 64 * 240 + slack;
}

const std::vector<MemoryRoute>& memory_routes() {
  static const std::vector<MemoryRoute> routes{
      {"flat", Space::Global, "v[2:3]", " offset:4095", pointer_from(State::global_address() - 4095)},
      {"flat", Space::Lds, "v[2:3]", " offset:24", pointer_from(kLdsAperture - 24)},
      {"flat", Space::Scratch, "v[2:3]", " offset:8", pointer_from(kScratchAperture - 8)},
      {"global", Space::Global, "v[2:3]", ", off offset:-4096", pointer_from(State::global_address() + 4096)},
      // RDNA2's offsets have a bit fewer.
      {"flat", Space::Global, "v[2:3]", " offset:2047", pointer_from(State::global_address() - 2047)},
      {"global", Space::Global, "v[2:3]", ", off offset:-2048", pointer_from(State::global_address() + 2048)},
      // GCN 3 has none, and RDNA 4's have 24 bits and a sign.
      {"flat", Space::Global, "v[2:3]", "", pointer_from(State::global_address()), false, kGcn3},
      {"flat", Space::Lds, "v[2:3]", "", pointer_from(kLdsAperture), false, kGcn3},
      {"flat", Space::Scratch, "v[2:3]", "", pointer_from(kScratchAperture), false, kGcn3},
      {"flat", Space::Global, "v[2:3]", " offset:-8388608", pointer_from(State::global_address() + 8388608),
       false, kRdna4},
      {"global", Space::Global, "v[2:3]", ", off offset:8388607",
       pointer_from(State::global_address() - 8388607), false, kRdna4},
      {"scratch", Space::Scratch, "v2", ", off offset:4194308", pointer_from(-u64{4194308}), false, kRdna4},
      {"buffer", Space::Global, "v[2:3]", ", s[8:11], null idxen offen offset:8388607", aim_scaled_buffer,
       false, kRdna4},
      {"global", Space::Global, "v2", ", s[8:9] offset:-8", aim_from_scalar_base},
      {"scratch", Space::Scratch, "v2", ", off offset:-8", pointer_from(8)},
      {"scratch", Space::Scratch, "off", ", s8 offset:4", [](State& x, unsigned, u32 at) { x.s[8] = at - 4; },
       true},
      {"scratch", Space::Scratch, "off", ", off offset:48", [](State&, unsigned, u32) {}, true},
      {"scratch", Space::Scratch, "v2", ", s8 offset:4",
       [](State& x, unsigned lane, u32 at) { x.s[8] = 16, x.v[2][lane] = at - 20; }},
      {"buffer", Space::Global, "v2", ", s[8:11], s12 offen offset:12", aim_raw_buffer},
      {"buffer",
       Space::Global,
       "v[2:3]",
       ", s[8:11], 16 idxen offen",
       aim_structured_buffer,
       false,
       {.without = {Feature::GFX12Insts}}},
      {"buffer", Space::Scratch, "v2", ", s[8:11], s12 offen offset:4", aim_scratch_buffer},
      // The sum wraps, as LLVM counts on when it folds an offset.
      {"ds", Space::Lds, "v2", " offset:4000", pointer_from(-u64{4000})},
  };
  return routes;
}

void BufferResource::store_in(State& state) const {
  const Family family = state.platform.family();
  const u64 swizzling = !swizzles ? 0 : family < Family::Gfx11 ? 2 : has_wide_elements ? 3 : 1;
  state.set_pair(8, base | u64{stride % (1 << 14)} << 48 | swizzling << 62);
  state.s[10] = records;
  state.s[11] = selects | index_stride << 21 | u32{adds_lane} << 23;
  const u32 code = format[family < Family::Gfx10 ? 0 : family == Family::Gfx10 ? 1 : 2];
  if (family < Family::Gfx10) {
    // GCN 3's ELEMENT_SIZE counts powers of two from 2 bytes.
    const u32 element_size = !swizzles ? 0 : has_wide_elements && family == Family::Gfx8 ? 3 : 1;
    // With the lane added, the data format's field is part of the stride instead.
    state.s[11] |= (adds_lane ? code % 8 | stride >> 14 << 3 : code) << 12 | element_size << 19;
  } else {
    state.s[11] |= code << 12 | u32{family == Family::Gfx10} << 24 | range_check << 28;
    if (family == Family::Gfx12) state.s[11] |= stride_scale << 18;
  }
}

}  // namespace lanediff::oracle
