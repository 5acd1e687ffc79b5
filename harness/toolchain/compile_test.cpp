#include "support/process.h"
#include "toolchain/clang_output.h"
#include "toolchain/flags.h"
#include "toolchain/testing.h"

namespace lanediff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum CompileFailure::Kind;

constexpr std::string_view kOpaqueKernel =
    "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n  store i32 7, ptr addrspace(1) %out\n  ret "
    "void\n}\n";

constexpr std::string_view kHipKernel = R"(#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
extern "C" __global__ void k(float* out) {
  __shared__ float row[64];
  row[threadIdx.x] = sinf(out[threadIdx.x]) + __low2float(h2rcp(__float2half2_rn(out[0])));
  __syncthreads();
  out[blockIdx.x * warpSize + threadIdx.x] = row[63 - threadIdx.x];
})";

constexpr std::string_view kOpenClKernel =
    "kernel void k(global int* out) { out[get_global_id(0)] = VALUE; }";

class Compile : public ToolchainTest {
 protected:
  fs::path kernel_ = write("k.ll", kPortableKernel);
};

TEST_F(Compile, IrForEveryKindOfCompiler) {
  for (const char* build : {"llc-13", "llc-22", "clang-15", "clang-22"}) {
    const Module module = compile(build, kernel_, "gfx90a:xnack+");
    EXPECT_THAT(code_of(module), HasSubstr("gfx90a:xnack+")) << build;
    EXPECT_EQ(read_file(module.ir.value()), kPortableKernel);
  }
}

TEST_F(Compile, Release14ReadsBothKindsOfPointerAnd13CannotBeAsked) {
  const fs::path opaque = write("opaque.ll", kOpaqueKernel);
  EXPECT_EQ(code_of(compile("llc-14", opaque)), code_of(compile("llc-14", kernel_)));
  expect_failure(compile("llc-13", opaque), Unusable, "`ptr`");
  const fs::path newer =
      write("newer.ll", text::replaced(kOpaqueKernel, "%out) {", "captures(none) %out) {"));
  expect_failure(compile("llc-19", newer), Unusable, newer.string() + ":1:");
  expect_failure(compile("clang-19", newer), Unusable, newer.string() + ":1:");
}

TEST_F(Compile, WindowsTextAndAwkwardNames) {
  const fs::path odd = write("-odd name.ll", "\xef\xbb\xbf" + text::replaced(kPortableKernel, "\n", "\r\n"));
  EXPECT_EQ(code_of(compile("llc-13", odd)), code_of(compile("llc-13", kernel_)));
  EXPECT_THAT(code_of(compile("clang-22", write("-a #1$.cl", "\xef\xbb\xbfkernel void k() {}\r\n"))),
              HasSubstr("k.kd"));
}

TEST_F(Compile, TheTargetBeatsWhatTheIrStates) {
  const fs::path other =
      write("other.ll",
            "target triple = \"amdgcn-mesa-mesa3d\"\n" +
                text::replaced(
                    kPortableKernel, "nounwind",
                    R"(nounwind "target-cpu"="gfx1030" "target-features"="+gfx10-insts,+wavefrontsize32")"));
  ASSERT_TRUE(run_process({{"llvm-as-15", other, "-o", path("other.bc")}}).succeeded());
  for (const char* build : {"llc-15", "clang-22"}) {
    const std::string expected = code_of(compile(build, kernel_));
    EXPECT_EQ(code_of(compile(build, other)), expected) << build;
    EXPECT_EQ(code_of(compile(build, path("other.bc"))), expected) << build;
  }
  EXPECT_EQ(stated_target(path("other.bc")), Target::parse("gfx1030"));
}

TEST_F(Compile, BitcodeThatIsTooNewOrDamagedIsUnusable) {
  ASSERT_TRUE(run_process({{"llvm-as-22", kernel_, "-o", path("k.bc")}}).succeeded());
  EXPECT_THAT(code_of(compile("llc-22", path("k.bc"))), HasSubstr("k.kd"));
  expect_failure(compile("llc-13", path("k.bc")), Unusable, "LLVM");
  expect_failure(compile("llc-22", write("bad.bc", "BC\xc0\xde junk")), Unusable, "error");
}

TEST_F(Compile, MachineIrResumesWhereItStopped) {
  ASSERT_TRUE(run_process({{"llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900",
                            "-stop-after=finalize-isel", kernel_, "-o", path("k.mir")}})
                  .succeeded());
  EXPECT_THAT(code_of(compile("llc-22", path("k.mir"), "gfx900", {"-start-after", "finalize-isel"})),
              HasSubstr("k.kd"));
  expect_failure(compile("clang-22", path("k.mir")), Unusable, "MIR");
}

TEST_F(Compile, AssemblyFollowsItsIncludes) {
  const fs::path source = write("k.s", ".text\n.include \"body.inc\"\n");
  for (const char* build : {"llc-15", "clang-22"}) {
    write("body.inc", ".ascii \"first\"\n");
    EXPECT_THAT(code_of(compile(build, source)), HasSubstr("first"));
    write("body.inc", ".ascii \"second\"\n");
    EXPECT_THAT(code_of(compile(build, source)), HasSubstr("second"));
  }
  expect_failure(compile("llc-22", write("bad.s", "v_bogus v0\n")), Rejected, "bad.s:1:1");
}

class CompileHip : public Compile, public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(CompileHip, WithTheHeadersAndDeviceLibraries) {
  const auto [build, target] = GetParam();
  const Module module = compile(build, write("k.hip", kHipKernel), target);
  EXPECT_THAT(code_of(module), HasSubstr(target));
  // The IR is whole: a compiler takes it back.
  EXPECT_THAT(code_of(compile(build, module.ir.value(), target)), HasSubstr("k.kd"));
}

INSTANTIATE_TEST_SUITE_P(Builds, CompileHip,
                         testing::Values(std::pair("clang-15", "gfx90a:xnack+"),
                                         std::pair("clang-19 -O0", "gfx942"), std::pair("clang-22", "gfx950"),
                                         std::pair("llc-16", "gfx906")));

TEST_F(Compile, BothLlcsGetTheSameFrontEnd) {
  const CompileRequest request{
      .source = write("k.cl", kOpenClKernel), .flags = {"-DVALUE=1"}, .newest_readable_ir = 16};
  const Module before = Build::resolve("llc-16")->compile(request);
  const Module after = Build::resolve("llc-22 -global-isel")->compile(request);
  EXPECT_THAT(before.front_end.value_or(""), HasSubstr("clang 15"));
  EXPECT_EQ(before.ir, after.ir);
  // The device libraries in the IR look for the hidden arguments where version 5 puts them.
  EXPECT_THAT(code_of(before), HasSubstr("hidden_block_count_x"));
  EXPECT_THAT(code_of(after), HasSubstr("hidden_block_count_x"));
}

TEST_F(Compile, IncludePathsStartAtTheCase) {
  write("case/include/value.h", "#define VALUE 1234567");
  const Module module = Build::resolve("clang-22")
                            ->compile({.source = write("k.cl", kOpenClKernel),
                                       .flags = {"-I", "include", "-include", "value.h"},
                                       .flags_folder = path("case")});
  EXPECT_THAT(read_file(module.ir.value()), HasSubstr("1234567"));
}

TEST_F(Compile, UsesTheUsersOwnRocm) {
  write("rocm/include/hip/hip_runtime.h", "#define OWN_VALUE 7654321\n");
  const fs::path source =
      write("k.hip",
            "#include <hip/hip_runtime.h>\n__attribute__((global)) void k(int* out) { *out = OWN_VALUE; }");
  set_variable("ROCM_PATH", path("rocm"));
  const Module module = compile("clang-15 -nogpulib", source);
  EXPECT_THAT(read_file(module.ir.value()), HasSubstr("7654321"));
  EXPECT_THAT([&] { compile("clang-22 --rocm-path=/no/rocm", source); },
              throws_input_error("/no/rocm/include"));
}

TEST_F(Compile, WhatACompilerCannotBeAskedIsNoCrash) {
  expect_failure(compile("llc-13", kernel_, "gfx942"), Unusable, "not a recognized processor");
  expect_failure(compile("clang-15", kernel_, "gfx950"), Unusable, "gfx950");
  for (const std::string build : {"llc-22", "clang-22"}) {
    expect_failure(compile(build + " -no-such-flag", write("k.cl", "kernel void k() {}")), Unusable,
                   "-no-such-flag");
    expect_failure(compile(build + " -amdgpu-no-such-flag", kernel_), Unusable, "-amdgpu-no-such-flag");
    expect_failure(compile(build + " -fno-such-flag", kernel_), Unusable, "-fno-such-flag");
    expect_failure(compile(build + " -mattr=+bogus", kernel_), Unusable, "+bogus");
  }
}

TEST_F(Compile, OrdinaryErrorsAreShown) {
  const fs::path source = write("k.cl", kOpenClKernel);
  expect_failure(compile("clang-22", source), Unusable, "undeclared identifier 'VALUE'");
  expect_failure(compile("llc-22", source), Unusable, "undeclared identifier 'VALUE'");
  const fs::path calls = write("calls.cl", "void absent(void); kernel void k() { absent(); }");
  expect_failure(compile("llc-22", calls), Rejected, "absent");
}

TEST_F(Compile, SignalsInternalErrorsAndTimeoutsAreCrashes) {
  expect_failure(compile(write_wrapper("llc-22", "kill -USR1 $$"), kernel_), Crashed, "signal");
  const fs::path unselectable = write("dot.ll", R"(declare i32 @llvm.amdgcn.udot4(i32, i32, i32, i1)
    define i32 @f(i32 %a) {
      %r = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %a, i32 %a, i1 false)
      ret i32 %r
    })");
  for (const char* build : {"llc-15", "clang-19"}) {
    const Module module = compile(build, unselectable);
    expect_failure(module, Crashed, "Cannot select");
    EXPECT_THAT(module.failure.value().message, Not(HasSubstr("libc.so")));
  }
  const auto slow = Build::resolve(write_wrapper("llc-22", "sleep 600"));
  expect_failure(slow->compile({.source = kernel_, .time_limit = std::chrono::seconds(0)}), Crashed,
                 "time limit");
}

TEST_F(Compile, BadRequestsThrow) {
  EXPECT_THAT([&] { compile("llc-22", path("absent.ll")); }, throws_input_error("absent.ll"));
  EXPECT_THAT([&] { compile("llc-22 -mcpu=gfx906", kernel_); }, throws_input_error("--target"));
  EXPECT_THAT([&] { compile("llc-22", write("host.ll", "target triple = \"x86_64-linux\"")); },
              throws_input_error("x86_64"));
  EXPECT_THROW(compile("llc-22", write("k.comp", "")), InputError);
}

TEST(Flags, EachGoesToWhoUnderstandsIt) {
  Flags flags;
  flags.add({"-O1", "-D", "N=4", "-Iinc", "-g", "-global-isel", "-ffast-math", "-mllvm", "-unroll-count=2"},
            "/case");
  flags.add({"-Os", "--global-isel=0", "-fp-contract=fast", "-mattr=+a,-b", "-start-after", "greedy"}, "/");
  EXPECT_THAT(flags.for_front_end("3"), ElementsAre("-Os", "-DN=4", "-I/case/inc", "-g", "-ffast-math"));
  EXPECT_THAT(flags.for_llc("3"), ElementsAre("-O2", "-unroll-count=2", "-global-isel=0", "-fp-contract=fast",
                                              "-mattr=+a,-b", "-start-after=greedy"));
  EXPECT_EQ(
      text::joined(flags.backend_through_clang(), " "),
      "-mllvm -unroll-count=2 -mllvm -global-isel=0 -ffp-contract=fast -Xclang -target-feature -Xclang +a "
      "-Xclang -target-feature -Xclang -b -mllvm -start-after=greedy");
}

TEST(ClangOutput, DependenciesAreUnescaped) {
  EXPECT_THAT(parse_dependencies("module: /a\\ b.h \\\n  /c\\#$$.h\n"), ElementsAre("/a b.h", "/c#$.h"));
}

TEST(ClangOutput, ThePrintedModuleIsCutFromTheMessages) {
  const std::string module = "; ModuleID = 'k'\n\n!llvm.ident = !{!0}\n\n!0 = !{}\n!1 = !{}\n";
  std::string output =
      "note\n; *** IR Dump Before Pre-ISel Intrinsic Lowering ***\n" + module + "error: late\n";
  EXPECT_EQ(take_printed_module(output), module);
  EXPECT_EQ(output, "note\nerror: late\n");
  EXPECT_EQ(take_printed_module(output), std::nullopt);
}

}  // namespace
}  // namespace lanediff
