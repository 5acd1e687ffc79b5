#include "toolchain/cache.h"

#include <thread>

#include "support/process.h"
#include "toolchain/testing.h"

namespace lanediff {
namespace {

class Cache : public ToolchainTest {
 protected:
  fs::path kernel_ = write("k.ll", kPortableKernel);
};

TEST_F(Cache, CompilesAgainOnlyForAnotherSourceTargetOrFlag) {
  const fs::path llc = write_counting_wrapper("llc-22");
  EXPECT_EQ(compile(llc, kernel_).code, compile(llc, kernel_).code);
  EXPECT_EQ(runs(), 1U);
  compile(llc, kernel_, "gfx906");
  compile(llc, kernel_, "gfx900", {"-O0"});
  compile(llc, write("k.ll", text::replaced(kPortableKernel, "7", "8")));
  EXPECT_EQ(runs(), 4U);
}

TEST_F(Cache, NoticesAChangedHeader) {
  const fs::path clang = write_counting_wrapper("clang-22");
  write("value.h", "#define VALUE 1");
  const fs::path source =
      write("k.hip", "#include \"value.h\"\n__attribute__((global)) void k(int* out) { *out = VALUE; }");
  const auto code = [&] { return code_of(compile(clang, source, "gfx900", {"-nogpuinc"})); };
  const std::string first = code();
  EXPECT_EQ(code(), first);
  EXPECT_EQ(runs(), 1U);
  write("value.h", "#define VALUE 2");
  EXPECT_NE(code(), first);
}

TEST_F(Cache, NoticesARebuiltLibraryBehindAWrapper) {
  const auto build_library = [&](const std::string& content) {
    ASSERT_TRUE(
        run_process({{"clang-22", "-shared", write("part.c", content), "-o", path("part.so")}}).succeeded());
  };
  // LD_PRELOAD cannot hold a path with a space.
  const fs::path llc =
      write_script("llc", fmt::format("[ \"$1\" = --version ] || echo >> '{}'\nLD_LIBRARY_PATH='{}' "
                                      "LD_PRELOAD=part.so exec llc-22 \"$@\"",
                                      write("runs", "").string(), path("").string()));
  build_library("int version = 1;");
  compile(llc, kernel_);
  compile(llc, kernel_);
  build_library("int version = 2;");
  compile(llc, kernel_);
  EXPECT_EQ(runs(), 2U);
}

TEST_F(Cache, ThreadsShareOneCompile) {
  const auto build = Build::resolve(write_counting_wrapper("llc-22"));
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_FALSE(build->compile({.source = kernel_}).failure); });
  }
  threads.clear();
  EXPECT_EQ(runs(), 1U);
}

TEST_F(Cache, RebuildsWhatIsDamaged) {
  const std::string code = code_of(compile("llc-22", kernel_));
  for (const char* folder : {"files", "entries"}) {
    for (const fs::path& file : fs::directory_iterator(cache_folder(folder))) {
      fs::resize_file(file, fs::file_size(file) / 2);
    }
    EXPECT_EQ(code_of(compile("llc-22", kernel_)), code) << folder;
  }
}

TEST_F(Cache, DoesNotKeepATimeout) {
  const fs::path stall = write("stall", "");
  const auto build =
      Build::resolve(write_wrapper("llc-22", fmt::format("[ ! -e '{}' ] || sleep 600", stall.string())));
  EXPECT_TRUE(build->compile({.source = kernel_, .time_limit = std::chrono::seconds(0)}).failure);
  fs::remove(stall);
  EXPECT_FALSE(build->compile({.source = kernel_}).failure);
}

TEST_F(Cache, FindsItsFolderOrSaysWhyNot) {
  set_variable("LANEDIFF_CACHE", kernel_ / "below-a-file");
  EXPECT_THAT([] { cache_folder("files"); }, throws_input_error("set LANEDIFF_CACHE"));
  set_variable("LANEDIFF_CACHE", "");
  set_variable("XDG_CACHE_HOME", "/xdg");
  EXPECT_EQ(cache_root(), "/xdg/lanediff");
  set_variable("XDG_CACHE_HOME", "");
  set_variable("HOME", "/home/me");
  EXPECT_EQ(cache_root(), "/home/me/.cache/lanediff");
}

}  // namespace
}  // namespace lanediff
