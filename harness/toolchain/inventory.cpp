#include "toolchain/inventory.h"

#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/gcn.h"
#include "toolchain/installed.h"
#include "toolchain/releases.h"
#include "toolchain/rocm.h"

namespace lanediff {
namespace {

ToolStatus status_of(std::string name, const std::optional<fs::path>& path, const std::string& advice) {
  return {std::move(name), path.has_value(), path ? path->string() : advice};
}

ToolStatus compiler_status(std::string name, const fs::path& program) {
  try {
    return {name, true,
            fmt::format("{} ({})", program.string(), Compiler::identify_installed(program).version)};
  } catch (const InputError& error) {
    return {std::move(name), false, error.what()};
  }
}

void add_compilers(std::vector<ToolStatus>& tools, const std::string& name, const std::string& advice) {
  const std::vector<fs::path> programs = find_all_installed(name);
  if (programs.empty()) tools.push_back({name, false, advice});
  for (const fs::path& program : programs) tools.push_back(compiler_status(program.filename(), program));
}

ToolStatus gcn_status() {
  try {
    return compiler_status("gcn", gcn_program());
  } catch (const InputError& error) {
    return {"gcn", false, error.what()};
  }
}

ToolStatus cache_status() {
  try {
    cache_folder("entries");
    return {"cache", true, cache_root()};
  } catch (const InputError& error) {
    return {"cache", false, error.what()};
  }
}

}  // namespace

std::vector<ToolStatus> survey_tools() {
  std::vector<ToolStatus> tools;
  add_compilers(tools, "llc", "apt install llvm-22");
  add_compilers(tools, "clang", "apt install clang-22, for HIP and OpenCL");
  tools.push_back(gcn_status());
  tools.push_back(status_of("lld", find_newest_installed("ld.lld"), "apt install lld-22"));
  tools.push_back(status_of("conda client", find_conda_client(),
                            fmt::format("install micromamba, mamba or conda, for any of llvm@{} to llvm@{}",
                                        kFirstCondaRelease, kLastCondaRelease)));
  for (int release = kLastCondaRelease; release >= kFirstCondaRelease; --release) {
    if (const std::optional<fs::path> llc = find_cached_llc(release)) {
      tools.push_back(compiler_status(fmt::format("llvm@{}", release), *llc));
    }
  }
  const Rocm rocm = Rocm::find({}, nullptr);
  tools.push_back(status_of("HIP headers",
                            rocm.has_hip_headers() ? std::optional(rocm.root / "include/hip") : std::nullopt,
                            "apt install libamdhip64-dev, or set ROCM_PATH to a ROCm"));
  tools.push_back(status_of("device libraries", rocm.device_libraries,
                            "apt install rocm-device-libs, or set ROCM_PATH to a ROCm"));
  tools.push_back(
      status_of("glslang", find_on_path("glslangValidator"), "apt install glslang-tools, for shaders"));
  tools.push_back(cache_status());
  return tools;
}

}  // namespace lanediff
