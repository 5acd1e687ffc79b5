#include "toolchain/rocm.h"

#include <numeric>
#include "support/error.h"
#include "toolchain/installed.h"
#include "toolchain/older_rocm.h"

namespace lanediff {
namespace {

// ROCm keeps its clang in llvm/bin or lib/llvm/bin.
std::optional<fs::path> rocm_around(const Compiler* clang) {
  if (clang == nullptr || clang->folder.parent_path().filename() != "llvm") return {};
  const fs::path above = clang->folder.parent_path().parent_path();
  for (const fs::path& root : {above, above.parent_path()}) {
    if (is_there(root / "include/hip")) return root;
  }
  return {};
}

std::optional<fs::path> named_device_libraries(const Flags& flags) {
  for (const std::string_view flag : {"--rocm-device-lib-path=", "--hip-device-lib-path="}) {
    if (const std::optional<std::string> folder = flags.front_end_value(flag)) return *folder;
  }
  const fs::path named = text::environment_value("HIP_DEVICE_LIB_PATH");
  return named.empty() ? std::nullopt : std::optional(fs::absolute(named));
}

std::optional<fs::path> device_libraries_under(const fs::path& root, const Compiler* clang) {
  std::vector<std::string> parents{".", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib"};
  // Newer ones lie with the LLVM that made them. The newest that this clang reads is best, and failing that
  // any gives a clear error.
  std::vector<int> releases(kHighestRelease);
  std::iota(releases.rbegin(), releases.rend(), 1);
  if (clang != nullptr) std::ranges::rotate(releases, std::ranges::find(releases, clang->release));
  for (const int release : releases) {
    for (const char* pattern :
         {"lib/llvm-{0}/lib/clang/{0}", "lib/llvm/lib/clang/{0}", "lib/llvm/lib/clang/{0}/lib"})
      parents.push_back(fmt::format(fmt::runtime(pattern), release));
  }
  for (const std::string& parent : parents) {
    fs::path folder = (root / parent / "amdgcn/bitcode").lexically_normal();
    if (is_there(folder / "ocml.bc")) return folder;
  }
  return {};
}

std::vector<fs::path> bitcode_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (file.extension() == ".bc") files.push_back(file);
  }
  return files;
}

}  // namespace

Rocm Rocm::find(const Flags& flags, const Compiler* clang) {
  std::optional<fs::path> root = flags.front_end_value("--rocm-path=");
  if (!root && text::environment_value("ROCM_PATH").empty()) root = rocm_around(clang);
  Rocm rocm{.root = root ? *root : find_own_rocm().value_or("/usr"),
            .device_libraries = named_device_libraries(flags)};
  if (!rocm.device_libraries) rocm.device_libraries = device_libraries_under(rocm.root, clang);
  return rocm;
}

bool Rocm::is_distribution() const {
  std::error_code ignored;
  return fs::equivalent(root, "/usr", ignored);
}

bool Rocm::has_hip_headers() const { return is_there(root / "include/hip/hip_runtime.h"); }

RocmSetup set_up_rocm(const Job& job) {
  const Rocm rocm = Rocm::find(job.flags, &job.compiler);
  const std::string source = job.request.source;
  const bool wants_headers = job.kind == SourceKind::Hip && !job.flags.front_end_value("--hip-path=") &&
                             !job.flags.has_front_end_flag({"-nogpuinc", "--no-offload-inc"});
  const bool wants_libraries = !job.flags.has_front_end_flag({"-nogpulib", "--no-offloadlib"});
  if (wants_headers && !rocm.has_hip_headers()) {
    throw InputError(
        "{}: the HIP headers are not in {}: apt install libamdhip64-dev, or set ROCM_PATH to a ROCm", source,
        (rocm.root / "include").string());
  }
  // A ROCm's own clang may have them in its resource folder, and finds them there.
  if (wants_libraries && !rocm.device_libraries && rocm.is_distribution()) {
    throw InputError(
        "{}: the ROCm device libraries are missing: apt install rocm-device-libs or rocm-device-libs-N, or "
        "set ROCM_PATH",
        source);
  }

  RocmSetup setup{.flags = {"--rocm-path=" + rocm.root.string()}};
  // A ROCm fits its own clang.
  const bool is_own = rocm_around(&job.compiler) == rocm.root;
  if (wants_headers && !is_own) text::append(setup.flags, older_header_flags(job, rocm));
  // clang searches a ROCm last, so the distribution's HIP headers would hide the user's.
  if (wants_headers && !rocm.is_distribution())
    text::append(setup.flags, {"-isystem", rocm.root / "include"});
  if (wants_libraries && rocm.device_libraries) {
    setup.libraries = bitcode_files(*rocm.device_libraries);
    text::append(setup.flags, !is_own
                                  ? older_library_flags(job, *rocm.device_libraries)
                                  : text::Words{"--rocm-device-lib-path=" + rocm.device_libraries->string()});
  }
  return setup;
}

}  // namespace lanediff
