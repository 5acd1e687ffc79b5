// How waves start and stop, above all RDNA's (RDNA2, section 3.12; RDNA3 and RDNA4, section 3.5; LLVM's
// AMDGPUUsage).

#include <gmock/gmock.h>

#include "emulator/instruction_tests/compiled_kernels.h"
#include "emulator/instruction_tests/tested_opcodes.h"
#include "emulator/testing.h"

namespace lanediff::oracle {
namespace {

using testing::HasSubstr;

const std::vector<std::string> kIllegal{"s_code_end", "v_illegal"};

const TestedCode kTested([](const Platform&) { return kIllegal; });

// Each work-item finds its slot from its three ids. It fills a stack array, waits for all other waves to fill
// theirs, and reads it back directly and through a flat pointer.
constexpr const char* kStackKernel = R"(
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %stack = alloca [100 x i64], addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %own = getelementptr [16 x [2 x i64]], ptr addrspace(1) %a, i32 %z, i32 %y, i32 %x
  %value = load i64, ptr addrspace(1) %own
  %index = urem i64 %value, 99
  %place = getelementptr i64, ptr addrspace(5) %stack, i64 %index
  %last = getelementptr i64, ptr addrspace(5) %stack, i32 99
  store volatile i64 %value, ptr addrspace(5) %place
  store volatile i64 %index, ptr addrspace(5) %last
  call void @llvm.amdgcn.s.barrier()
  %cast = addrspacecast ptr addrspace(5) %place to ptr
  %flat = call ptr asm "", "=v,0"(ptr %cast)
  %first = load volatile i64, ptr %flat
  %second = load volatile i64, ptr addrspace(5) %last
  %sum = add i64 %first, %second
  %slot = getelementptr [16 x [2 x i64]], ptr addrspace(1) %out, i32 %z, i32 %y, i32 %x
  store i64 %sum, ptr addrspace(1) %slot
  ret void
}
)";

class RdnaWaves : public testing::TestWithParam<Platform> {
 protected:
  static TestKernel kernel(const std::string& body) {
    return {.body = body, .target = GetParam().target.id(), .wave_size = GetParam().lanes};
  }
};

void expect_stack_kernel(const char* build, const Platform& platform) {
  std::vector<u64> values;
  std::vector<u64> sums;
  for (u64 i = 0; i < CompiledKernels::kWorkItems; ++i) {
    values.push_back(i * 0x1234567891);
    sums.push_back(values.back() + values.back() % 99);
  }
  const CompiledKernels kernels(build, platform, "stack.ll", kStackKernel);
  EXPECT_EQ(kernels.run("k", values, values, {2, 16, 8}), sums) << build;
}

TEST_P(RdnaWaves, HaveTheIdsAndTheScratchThatLlvmExpects) {
  expect_stack_kernel("llc-22", GetParam());
  if (!GetParam().has(Feature::ArchitectedFlatScratch))
    expect_stack_kernel("llc-22 -mattr=+enable-flat-scratch", GetParam());
}

TEST(Instructions, Gcn3HasTheIdsAndTheScratchThatLlvmExpects) { expect_stack_kernel("llc-22", "gfx803"); }

TEST_P(RdnaWaves, KnowTheirPlaceInTheWorkgroup) {
  constexpr u32 kItems = 140;
  const bool is_rdna4 = GetParam().has(Feature::GFX12Insts);
  // It follows the user SGPRs and, but on RDNA 4, the workgroup's id.
  TestKernel told = kernel(
      fmt::format("s_and_b32 s30, s{}, 0xfff0003f\nv_mov_b32 v2, s30\nglobal_store_dword v1, v2, s[16:17]",
                  GetParam().family() == Family::Gfx10 ? 9
                  : is_rdna4                           ? 2
                                                       : 3));
  told.directives = ".amdhsa_system_sgpr_workgroup_info 1";
  told.block = {kItems, 1, 1};
  told.buffers = {std::vector<u32>(192)};
  const u32 lanes = GetParam().lanes;
  const auto information = [=](u32 item) {
    const u32 index = GetParam().has(Feature::GFX10_3Insts) ? item / lanes << 20 : 0;
    return item >= kItems ? 0
                          : (is_rdna4 ? 0 : u32{item < lanes} << 31 | index) | (kItems + lanes - 1) / lanes;
  };
  EXPECT_EQ(output_of(told), for_each_index(192, information));
}

TEST_P(RdnaWaves, GetVgprsInBlocksThatDependOnTheirSize) {
  const unsigned allocated = GetParam().lanes == 32 ? 16 : 12;
  for (const unsigned reg : {allocated - 1, allocated}) {
    TestKernel small = kernel(fmt::format("v_mov_b32 v{}, 0", reg));
    small.vgprs = 9;
    EXPECT_EQ(LoadedTestKernel(small).run().stop.kind,
              reg < allocated ? Stop::Kind::Finished : Stop::Kind::OutOfBounds);
  }
}

TEST_P(RdnaWaves, StopAtAnIllegalInstruction) {
  for (const std::string& code : kIllegal) {
    const Stop stop = LoadedTestKernel(kernel("s_mov_b64 exec, 0\n" + code)).run().stop;
    EXPECT_EQ(stop.kind, Stop::Kind::Trapped);
    EXPECT_THAT(stop.message, HasSubstr('`' + code + "`, an illegal instruction"));
  }
}

// RDNA4, section 3.5.3.4.
TEST(Instructions, Rdna4HasItsIdsInTrapRegisters) {
  for (const Platform& platform : platforms_where(kRdna4)) {
    // Each work-item of a 3 by 2 by 4 grid stores its wave's number, plus 1, at the place that its ids give.
    const TestKernel kernel{
        .body =
            "s_and_b32 s30, ttmp7, 0xffff\ns_lshr_b32 s31, ttmp7, 16\ns_lshl1_add_u32 s30, s31, s30\n"
            "s_mul_i32 s30, s30, 3\ns_add_co_u32 s30, s30, ttmp9\nv_lshl_add_u32 v1, s30, 9, v1\n"
            "s_bfe_u32 s31, ttmp8, 0x50019\nv_add_nc_u32_e64 v2, s31, 1\nglobal_store_b32 v1, v2, s[16:17]",
        .target = platform.target.id(),
        .buffers = {std::vector<u32>(24 * 128)},
        .grid = {3, 2, 4},
        .block = {128, 1, 1},
        .directives = ".amdhsa_system_sgpr_workgroup_id_y 1\n.amdhsa_system_sgpr_workgroup_id_z 1",
        .wave_size = platform.lanes};
    EXPECT_EQ(output_of(kernel),
              for_each_index(24 * 128, [&](u32 at) { return at % 128 / platform.lanes + 1; }));
  }
}

INSTANTIATE_TEST_SUITE_P(Instructions, RdnaWaves, testing::ValuesIn(platforms_where(kRdna)),
                         [](const auto& test) { return test.param.name(); });

}  // namespace
}  // namespace lanediff::oracle
