#include "toolchain/installed.h"

#include <fmt/core.h>
#include <unistd.h>

#include "case/text.h"

namespace lanediff {
namespace {

constexpr int kLowestRelease = 8;

}  // namespace

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_executable(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

std::optional<fs::path> find_on_path(const std::string& name) {
  const std::string path = text::environment_value("PATH");
  for (const fs::path folder : text::split(path, ":")) {
    if (is_executable(folder / name)) return fs::absolute(folder / name);
  }
  return {};
}

std::optional<fs::path> find_installed(const std::string& name, int release) {
  if (std::optional<fs::path> program = find_on_path(fmt::format("{}-{}", name, release))) return program;
  const fs::path program = fmt::format("/usr/lib/llvm-{}/bin/{}", release, name);
  return is_executable(program) ? std::optional(program) : std::nullopt;
}

std::vector<fs::path> find_all_installed(const std::string& name) {
  std::vector<fs::path> programs;
  const auto add = [&](const std::optional<fs::path>& program) {
    if (!program || !is_executable(*program)) return;
    const auto is_same = [&](const fs::path& other) { return fs::equivalent(*program, other); };
    if (std::ranges::none_of(programs, is_same)) programs.push_back(*program);
  };
  for (int release = kHighestRelease; release >= kLowestRelease; --release)
    add(find_installed(name, release));
  add(find_on_path(name));
  if (const std::optional<fs::path> rocm = find_own_rocm()) add(*rocm / "llvm/bin" / name);
  return programs;
}

std::optional<fs::path> find_newest_installed(const std::string& name) {
  const std::vector<fs::path> programs = find_all_installed(name);
  return programs.empty() ? std::nullopt : std::optional(programs.front());
}

std::optional<fs::path> find_own_rocm() {
  if (const fs::path named = text::environment_value("ROCM_PATH"); !named.empty()) return fs::absolute(named);
  const fs::path usual = "/opt/rocm";
  return is_there(usual / "include/hip") ? std::optional(usual) : std::nullopt;
}

}  // namespace lanediff
