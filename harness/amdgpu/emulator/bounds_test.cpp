#include "emulator/testing.h"

namespace lanediff {
namespace {

struct Edge {
  const char* name;
  // Has {} for a number: `inside` is the last that stays within bounds.
  const char* code;
  int inside;
  int outside;
  const char* rule;
};

// The buffer has 40 bytes, LDS 98 and scratch 24.
const Edge kEdges[] = {
    {"store_at_the_end", "global_store_dword v1, v0, s[16:17] offset:{}", 36, 37, "global"},
    {"load_in_the_padding", "global_load_dword v2, v1, s[16:17] offset:{}", 60, 61, "global"},
    {"load_before_the_start", "global_load_ubyte v2, v1, s[16:17] offset:{}", 0, -1, "global"},
    {"scalar_load", "s_load_dwordx8 s[32:39], s[16:17], {}", 32, 36, "global"},
    {"kernel_arguments", "s_load_dword s32, s[4:5], {}", 60, 64, "global"},
    {"atomic_in_the_padding", "global_atomic_add v1, v0, s[16:17] offset:{}", 36, 40, "global"},
    {"widened_atomic", "ds_or_b32 v1, v0 offset:{}", 96, 100, "lds"},
    {"misaligned_atomic", "global_atomic_add_x2 v1, v[0:1], s[16:17] offset:{}", 8, 4, "alignment"},
    {"store_to_arguments", "global_store_dword v1, v0, s[{0}:{0}+1]", 16, 4, "read-only"},
    {"lds_store", "ds_write_b32 v1, v0 offset:{}", 94, 95, "lds"},
    {"lds_load", "ds_read2_b32 v[2:3], v1 offset1:{}", 31, 32, "lds"},
    {"scratch_store", "buffer_store_dword v0, off, s[0:3], 0 offset:{}", 20, 24, "scratch"},
    {"scratch_load", "scratch_load_dword v2, v1, off offset:{}", 60, 64, "scratch"},
    {"another_lanes_scratch", "s_mov_b32 s30, {}\nbuffer_store_dword v0, off, s[0:3], s30", 256, 4,
     "scratch"},
    {"flat_scratch_not_set_up",
     "s_add_u32 flat_scratch_hi, flat_scratch_hi, {}\nscratch_store_dword v1, v0, off", 0, 1, "scratch"},
    {"unallocated_register", "v_mov_b32 v[{}], 0", 15, 16, "register"},
    {"unallocated_sgpr", "s_mov_b32 s[{}], 0", 47, 48, "register"},
    {"jump", "s_getpc_b64 s[30:31]\ns_add_u32 s30, s30, 12\ns_addc_u32 s31, s31, {}\ns_setpc_b64 s[30:31]", 0,
     1, "jump"},
};

class Bounds : public testing::TestWithParam<Edge> {};

TEST_P(Bounds, EndWhereTheyShould) {
  const auto stop_at = [](int number) {
    const TestKernel kernel{.body = fmt::format(fmt::runtime(GetParam().code), number),
                            .buffers = {std::vector<u32>(10)},
                            .block = {1, 1, 1},
                            .lds = 98,
                            .scratch = 24,
                            .vgprs = 16,
                            .sgprs = 40,
                            .bounds = {.stays_in_lds = true}};
    return LoadedTestKernel(kernel).run().stop;
  };
  const Stop inside = stop_at(GetParam().inside);
  EXPECT_EQ(inside.kind, Stop::Kind::Finished) << inside.message;
  const Stop outside = stop_at(GetParam().outside);
  EXPECT_EQ(outside.kind, Stop::Kind::OutOfBounds);
  EXPECT_EQ(name_of(outside.fault.rule), GetParam().rule);
}

INSTANTIATE_TEST_SUITE_P(, Bounds, testing::ValuesIn(kEdges),
                         [](const auto& edge) { return edge.param.name; });

Stop::Kind end_of(const TestKernel& kernel) { return LoadedTestKernel(kernel).run().stop.kind; }

TEST(Registers, VgprsEndWhereTheAgprsBegin) {
  const auto using_vgpr = [](int number) {
    return end_of({.body = fmt::format("v_mov_b32 v{}, 0", number), .target = "gfx90a", .vgprs = 12});
  };
  EXPECT_EQ(using_vgpr(11), Stop::Kind::Finished);
  EXPECT_EQ(using_vgpr(12), Stop::Kind::OutOfBounds);
}

TEST(Registers, RdnaHasAllItsSgprs) {
  EXPECT_EQ(end_of({.body = "s_mov_b32 s105, 0", .target = "gfx1030", .sgprs = 32}), Stop::Kind::Finished);
}

TEST(Lds, ReadsZerosOnlyPastWhatHardwareAllocates) {
  for (const auto& [target, allocated] : {std::pair{"gfx900", 512}, {"gfx950", 1280}, {"gfx1100", 1024}}) {
    const auto word_at = [name = target](int address) {
      return output_of({.body = fmt::format("v_mov_b32 v2, {}\nds_read_b32 v2, v2\ns_waitcnt lgkmcnt(0)\n"
                                            "global_store_dword v1, v2, s[16:17]",
                                            address),
                        .target = name,
                        .lds = 4})[0];
    };
    EXPECT_NE(word_at(allocated - 4), 0) << target;
    EXPECT_EQ(word_at(allocated), 0) << target;
    EXPECT_EQ(word_at(-4), 0) << target;
  }
}

TEST(DynamicStack, IsSizedByTheLaunchOrTheSource) {
  const auto storing_at = [](u32 offset, std::optional<u32> stack, const SourceBounds& bounds) {
    return end_of({.body = fmt::format("v_mov_b32 v2, {}\nscratch_store_dword v2, v0, off", offset),
                   .scratch = 64,
                   .directives = ".amdhsa_uses_dynamic_stack 1",
                   .stack = stack,
                   .bounds = bounds});
  };
  using enum Stop::Kind;
  EXPECT_EQ(storing_at(1020, 1024, {}), Finished);
  EXPECT_EQ(storing_at(1024, 1024, {}), OutOfBounds);
  EXPECT_EQ(storing_at(60, 0, {}), Finished);
  EXPECT_EQ(storing_at(65'536, {}, {}), Finished);
  EXPECT_EQ(storing_at(70'000, {}, {}), Unsupported);
  const SourceBounds small{.is_compiled = true, .stack_bytes = 2048};
  EXPECT_EQ(storing_at(4220, {}, small), Finished);
  EXPECT_EQ(storing_at(4224, {}, small), OutOfBounds);
  EXPECT_EQ(storing_at(8192, 16384, small), Finished);
  EXPECT_EQ(storing_at(1024, 1024, small), Unsupported);
}

}  // namespace
}  // namespace lanediff
