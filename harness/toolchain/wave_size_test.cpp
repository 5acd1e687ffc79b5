#include "toolchain/testing.h"

namespace lanediff {
namespace {

class WaveSize : public ToolchainTest {
 protected:
  // As the code object's metadata states it, in MessagePack.
  unsigned built(const std::string& build, const fs::path& source, const char* target = "gfx1030",
                 std::vector<std::string> flags = {}) {
    const Module module = Build::resolve(build)->compile(
        {.source = source, .target = Target::parse(target), .flags = std::move(flags)});
    return text::after(code_of(module), ".wavefront_size").at(0);
  }

  fs::path with_attributes(const std::string& attributes) {
    return write("attributes.ll", text::replaced(kPortableKernel, "nounwind", attributes));
  }

  fs::path kernel_ = write("k.ll", kPortableKernel);
};

TEST_F(WaveSize, EitherSpellingSuitsEitherCompiler) {
  for (const std::string build : {"llc-13", "clang-22"}) {
    EXPECT_EQ(built(build, kernel_), 32);
    EXPECT_EQ(built(build + " -mwavefrontsize64", kernel_), 64);
    EXPECT_EQ(built(build + " -mattr=+wavefrontsize64,-wavefrontsize32", kernel_), 64);
    EXPECT_EQ(built(build + " -mwavefrontsize64 -mattr=+wavefrontsize32", kernel_), 32);
    EXPECT_EQ(built(build + " -mno-wavefrontsize64", kernel_, "gfx1030", {"-mattr=+wavefrontsize64"}), 32);
  }
}

TEST_F(WaveSize, TheCaseBeatsFlagsWhichBeatTheSource) {
  const fs::path wide = with_attributes(R"("target-features"="+wavefrontsize64")");
  EXPECT_EQ(built("llc-22", wide), 64);
  EXPECT_EQ(built("llc-22 -mno-wavefrontsize64", wide), 32);
  EXPECT_EQ(built("llc-22 -mno-wavefrontsize64", wide, "gfx1100", {"--wave-size=64"}), 64);
  const fs::path run =
      write("run.ll", "; RUN: llc -mcpu=gfx1030 -mattr=+wavefrontsize64\n; RUN: llc -mcpu=gfx1100\n" +
                          std::string(kPortableKernel));
  EXPECT_EQ(built("llc-22", run), 64);
  EXPECT_EQ(built("llc-22", run, "gfx1100"), 32);
}

TEST_F(WaveSize, IrThatMovesKeepsItsSizeWhereItCan) {
  const fs::path vega = with_attributes(R"("target-cpu"="gfx900" "target-features"="+dpp")");
  for (const char* build : {"llc-15", "clang-22"}) EXPECT_EQ(built(build, vega), 64);
  EXPECT_EQ(built("llc-22", with_attributes(R"("target-features"="+wavefrontsize32")"), "gfx900"), 64);
}

TEST_F(WaveSize, OlderProcessorsHaveOnlyOne) {
  EXPECT_EQ(built("llc-22 -mno-wavefrontsize64", kernel_, "gfx900"), 64);
  EXPECT_THROW(built("llc-22 -mattr=+wavefrontsize32", kernel_, "gfx900"), Unsupported);
  EXPECT_THROW(built("llc-22", kernel_, "gfx900", {"--wave-size=32"}), Unsupported);
}

TEST_F(WaveSize, HipHeadersAndLibrariesAgree) {
  const fs::path hip = write("k.hip", R"(#include <hip/hip_runtime.h>
    static_assert(warpSize == 64 && __gfx1030__);
    __global__ void k(int* out) { *out = __all(threadIdx.x < 40); })");
  EXPECT_EQ(built("clang-22 -mattr=+wavefrontsize64", hip), 64);
}

}  // namespace
}  // namespace lanediff
