#include "toolchain/retarget.h"

#include "ir/text/float_latitude.h"
#include "ir/text/tokens.h"
#include "toolchain/testing.h"

namespace lanediff {
namespace {

TEST(IrText, RetargetingKeepsFeaturesOnlyOnTheSameProcessor) {
  constexpr std::string_view kIr = R"(#0 = { "target-cpu"="gfx906" "target-features"="+dot1-insts,-xnack" })";
  EXPECT_EQ(retargeted(kIr, "gfx906", {"-xnack"}), kIr);
  EXPECT_EQ(retargeted(kIr, "gfx906", {}),
            R"(#0 = { "target-cpu"="gfx906" "target-features"="+dot1-insts" })");
  EXPECT_EQ(retargeted(kIr, "gfx900", {"+xnack"}),
            R"(#0 = { "target-cpu"="gfx900" "target-features"="+xnack" })");
}

TEST(IrText, AForeignTripleGoesWithItsLayoutAndLinesStay) {
  EXPECT_EQ(retargeted("target datalayout = \"e\"\ntarget triple = \"spir64\"\n", "gfx900", {}),
            "\ntarget triple = \"amdgcn-amd-amdhsa\"\n");
}

TEST(IrText, OnlyTheTypePtrIsAnOpaquePointer) {
  EXPECT_TRUE(ir::uses_opaque_pointers("declare void @f(ptr)"));
  EXPECT_FALSE(ir::uses_opaque_pointers(
      "ptr:\n%ptr = call i8* @llvm.amdgcn.dispatch.ptr() ; a ptr\n!0 = !{!\"a ptr b\"}"));
}

class StatedTarget : public ToolchainTest {
 protected:
  std::string of(const fs::path& name, std::string_view content) const {
    const std::optional<Target> target = stated_target(write(name, content));
    return target ? target->id() : "none";
  }
};

TEST_F(StatedTarget, ComesFromAttributesThenTheRunLine) {
  const std::string run =
      "; RUN: llc -mtriple=amdgcn \\\r\n; RUN: -mcpu=gfx90a \\\r\n; RUN: -mattr=+xnack < %s\r\n";
  EXPECT_EQ(of("k.ll", run), "gfx90a:xnack+");
  EXPECT_EQ(
      of("k.ll", run + R"(attributes #0 = { "target-cpu"="gfx906" "target-features"="+dpp,-sramecc" })"),
      "gfx906:sramecc-");
  EXPECT_EQ(of("k.ll", "; RUN: llc -mcpu=generic\n; \"target-cpu\"=\"gfx906\""), "none");
  EXPECT_EQ(of("k.hip", "// RUN: %clang --offload-arch=gfx942:xnack- %s"), "gfx942:xnack-");
}

TEST_F(StatedTarget, ComesFromAnAssemblyDirective) {
  EXPECT_EQ(of("k.s", "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\""), "gfx90a:xnack-");
  EXPECT_EQ(of("k.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc\""),
            "gfx906:sramecc+:xnack+");
}

TEST(FloatFreedom, FollowsWhatEachKernelCanReach) {
  constexpr std::string_view kIr = R"(
@table = constant [1 x ptr] [ptr @"loose helper"]
define amdgpu_kernel void @exact(float %fast) #0 { ; not fast, and no call of @unsafe
  %x = fadd float %fast, 1.0
  %y = call float @llvm.fma.f32(float %x, float %x, float %x)
  call void @exact(float %y)
}
define float @"loose helper"(float %x) {
  %y = fmul contract float %x, %x
}
define amdgpu_kernel void @indirect() #0 {
  %f = load ptr, ptr @table
}
define amdgpu_kernel void @approximate() {
  %y = call float @llvm.amdgcn.rcp.f32(float 3.0)
}
define amdgpu_kernel void @unsafe() #1 {
}
declare float @llvm.fma.f32(float, float, float)
declare float @llvm.amdgcn.rcp.f32(float)
attributes #0 = { "unsafe-fp-math"="false" }
attributes #1 = { "unsafe-fp-math"="true" }
)";
  const ir::FloatLatitudes latitudes(kIr);
  EXPECT_EQ(latitudes.of("exact"), ir::FloatLatitude::Exact);
  for (const char* kernel : {"indirect", "approximate", "unsafe", "not-defined"}) {
    EXPECT_NE(latitudes.of(kernel), ir::FloatLatitude::Exact) << kernel;
  }
}

using SourceFloats = ToolchainTest;

TEST_F(SourceFloats, DependOnTheKindOfSourceAndTheFlags) {
  const auto may_vary = [&](const fs::path& name, const text::Words& flags) {
    const auto prebuilt = Build::resolve(write("k.hsaco", ""));
    return prebuilt->floats_may_vary({.source = write(name, kPortableKernel), .flags = flags}, {}, "k");
  };
  EXPECT_TRUE(may_vary("k.hip", {}));
  EXPECT_FALSE(may_vary("k.hip", {"-ffp-contract=off"}));
  EXPECT_TRUE(may_vary("k.cl", {"-ffp-contract=off", "-cl-fast-relaxed-math"}));
  EXPECT_FALSE(may_vary("k.ll", {}));
  EXPECT_TRUE(may_vary("k.ll", {"-fp-contract=fast"}));
  EXPECT_FALSE(may_vary("k.s", {"-ffast-math"}));
}

}  // namespace
}  // namespace lanediff
