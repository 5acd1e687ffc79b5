#include "toolchain/cache.h"

#include <set>
#include <thread>

#include "support/process.h"
#include "toolchain/installed.h"
#include "toolchain/testing.h"

namespace lanediff {
namespace {

class Cache : public ToolchainTest {
 protected:
  // How many entries have been written since the last call.
  static size_t compiles() {
    const fs::file_time_type past = fs::file_time_type::clock::now() - std::chrono::hours(24);
    size_t count = 0;
    for (const fs::path& entry : fs::directory_iterator(cache_folder("entries"))) {
      count += fs::last_write_time(entry) > past;
      fs::last_write_time(entry, past);
    }
    return count;
  }

  // The code for a kernel that stores VALUE.
  std::string code_after(const std::string& preamble, const text::Words& flags = {},
                         const std::string& clang = "clang-22") const {
    const std::string source = preamble + "\nkernel void k(global int* out) { *out = VALUE; }";
    if (!fs::exists(path("source/k.cl"))) write("source/k.cl", source);
    text::Words all{"-nogpulib"};
    text::append(all, flags);
    return code_of(compile(clang, path("source/k.cl"), "gfx900", all));
  }

  fs::path kernel_ = write("k.ll", kPortableKernel);
};

TEST_F(Cache, CompilesAgainOnlyForAnotherSourceTargetOrFlag) {
  compile("llc-22", kernel_);
  EXPECT_EQ(compiles(), 1U);
  compile("llc-22", kernel_);
  EXPECT_EQ(compiles(), 0U);
  compile("llc-22", kernel_, "gfx906");
  compile("llc-22", kernel_, "gfx900", {"-O0"});
  compile("llc-22", write("k.ll", text::replaced(kPortableKernel, "7", "8")));
  EXPECT_EQ(compiles(), 3U);
}

TEST_F(Cache, NoticesAChangedHeader) {
  write("value.h", "#define VALUE 1");
  const fs::path source =
      write("k.hip", "#include \"value.h\"\n__attribute__((global)) void k(int* out) { *out = VALUE; }");
  const auto code = [&] { return code_of(compile("clang-22", source, "gfx900", {"-nogpuinc"})); };
  const std::string first = code();
  EXPECT_NE(compiles(), 0U);
  EXPECT_EQ(code(), first);
  EXPECT_EQ(compiles(), 0U);
  write("value.h", "#define VALUE 2");
  EXPECT_NE(code(), first);
}

TEST_F(Cache, NoticesAHeaderThatHidesAnother) {
  std::set<std::string> codes;
  for (const char* folder : {"last", "first", "source"}) {
    write(fs::path(folder) / "part/value.h", fmt::format("#define VALUE {}", codes.size()));
    codes.insert(code_after("#include \"part/value.h\"", {"-I", path("first"), "-I", path("last")}));
  }
  EXPECT_EQ(codes.size(), 3U);
}

TEST_F(Cache, NoticesAHeaderThatWasOnlyAskedFor) {
  const std::string preamble = "enum { VALUE =\n#if __has_include(\"extra.h\")\n1 +\n#endif\n1 };";
  const std::string first = code_after(preamble);
  write("source/extra.h", "");
  EXPECT_NE(code_after(preamble), first);
}

TEST_F(Cache, FollowsConfigurationAndResponseFiles) {
  const text::Words flags{"--config=" + write("outer.cfg", "@inner.rsp").string()};
  write("inner.rsp", "-DVALUE=1");
  const std::string first = code_after("", flags);
  write("inner.rsp", "-DVALUE=2");
  EXPECT_NE(code_after("", flags), first);
}

TEST_F(Cache, NoticesTheConfigurationBesideAClang) {
  const fs::path real = fs::canonical(*find_installed("clang", 22));
  write("own/bin/clang.cfg", "-DVALUE=1");
  fs::copy_file(real, path("own/bin/clang"));
  fs::create_directory_symlink(real.parent_path() / "../lib", path("own/lib"));
  const std::string first = code_after("", {}, path("own/bin/clang"));
  write("own/bin/clang.cfg", "-DVALUE=2");
  const std::string second = code_after("", {}, path("own/bin/clang"));
  EXPECT_NE(second, first);
  write("own/bin/amdgcn-amd-amdhsa.cfg", "-UVALUE -DVALUE=3");
  EXPECT_NE(code_after("", {}, path("own/bin/clang")), second);
}

TEST_F(Cache, NoticesARebuiltLibrary) {
  // LD_PRELOAD cannot hold a path with a space.
  const auto compile_with_library = [&](const std::string& content) {
    ASSERT_TRUE(
        run_process({{"clang-22", "-shared", write("part.c", content), "-o", path("part.so")}}).succeeded());
    set_variable("LD_LIBRARY_PATH", path(""));
    set_variable("LD_PRELOAD", "part.so");
    compile("llc-22", kernel_);
    compile("llc-22", kernel_);
    set_variable("LD_PRELOAD", "");
  };
  compile_with_library("int version = 1;");
  EXPECT_EQ(compiles(), 1U);
  compile_with_library("int version = 2;");
  EXPECT_EQ(compiles(), 1U);
}

TEST_F(Cache, RemembersAWrappersWorkOnlyForOneUse) {
  const fs::path wrapper = write_counting_wrapper("llc-22");
  const auto build = Build::resolve(wrapper);
  build->compile({.source = kernel_});
  build->compile({.source = kernel_});
  EXPECT_EQ(runs(), 1U);
  compile(wrapper, kernel_);
  EXPECT_EQ(runs(), 2U);
  EXPECT_EQ(compiles(), 0U);
}

TEST_F(Cache, TakesAProgramThatStartsAnLlcForAWrapper) {
  const fs::path source = write(
      "wrapper.c",
      "#include <unistd.h>\nint main(int, char** words) { words[0] = \"llc-22\"; execvp(*words, words); }");
  ASSERT_TRUE(run_process({{"clang-22", source, "-o", path("llc")}}).succeeded());
  EXPECT_FALSE(compile(path("llc"), kernel_).failure);
  EXPECT_EQ(compiles(), 0U);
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
