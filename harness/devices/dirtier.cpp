#include "devices/dirtier.h"

#include <fmt/format.h>

#include "devices/own_kernel.h"
#include "subtarget/subtarget.h"

namespace lanediff {
namespace {

constexpr unsigned kLastVgpr = 255;
// For the junk itself, and the compiler's own needs.
constexpr unsigned kSpareSgprs = 12;
// A wave for each SIMD of a compute unit, or on RDNA two for each of a workgroup processor.
constexpr u32 kBlock = 256;
// Enough at once to fill the largest LDS, and the larger register files.
constexpr u32 kWorkgroupsPerComputeUnit = 4;

constexpr const char* kDirtier = R"(
@lds = internal addrspace(3) global [4096 x <4 x i32>] poison
define amdgpu_kernel void @lanediff_dirtier(ptr addrspace(1) %sink, i32 %junk) #0 "amdgpu-flat-work-group-size"="256,256" {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %one = insertelement <4 x i32> poison, i32 %junk, i32 0
  %four = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  store i32 %junk, ptr addrspace(1) %sink
  br label %fill
fill:
  %at = phi i32 [%id, %entry], [%next, %fill]
  %place = getelementptr <4 x i32>, ptr addrspace(3) @lds, i32 %at
  store volatile <4 x i32> %four, ptr addrspace(3) %place
  %next = add i32 %at, 256
  %more = icmp ult i32 %next, 4096
  br i1 %more, label %fill, label %registers
registers:
  call void asm sideeffect "s_waitcnt 0
{}", "s{}"(i32 %junk)
  ret void
}}
)";

}  // namespace

HipKernel dirtier_for(const Target& target) {
  // A GPU that the emulator lacks has at least the registers of the oldest that it knows.
  const auto known = std::ranges::find(emulated_subtargets(), target.processor, &Subtarget::name);
  const Subtarget subtarget = known != emulated_subtargets().end() ? *known : Subtarget{};
  const bool has_agprs = subtarget.has(Feature::MAIInsts);
  const unsigned last_sgpr = subtarget.addressable_sgprs() - kSpareSgprs - 1;
  std::string code;
  for (unsigned i = 0; i <= kLastVgpr; ++i) code += fmt::format("v_mov_b32 v{}, $0\n", i);
  for (unsigned i = 0; i <= kLastVgpr && has_agprs; ++i)
    code += fmt::format("v_accvgpr_write_b32 a{}, v0\n", i);
  for (unsigned i = 0; i <= last_sgpr; ++i) code += fmt::format("s_mov_b32 s{}, $0\n", i);
  const std::string written = clobbers('v', 0, kLastVgpr) + clobbers('s', 0, last_sgpr) +
                              (has_agprs ? clobbers('a', 0, kLastVgpr) : "");
  const LoadedKernel built = build_own_kernel(fmt::format(kDirtier, code, written), target);
  return {.code_object = built.code->elf(),
          .symbol = built.kernel->symbol,
          .grid = {kWorkgroupsPerComputeUnit, 1, 1},
          .block = {kBlock, 1, 1}};
}

}  // namespace lanediff
