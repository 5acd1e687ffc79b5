#include "toolchain/releases.h"

#include "support/error.h"
#include "support/file_lock.h"
#include "support/process.h"
#include "toolchain/cache.h"
#include "toolchain/failure.h"
#include "toolchain/installed.h"

namespace lanediff {
namespace {

// Written last. A conda environment cannot be moved, so it cannot be made elsewhere and renamed into place.
constexpr std::string_view kCompleteMark = "lanediff-complete";

// Beside the folder, which the client insists on making itself.
fs::path begun_mark(const fs::path& prefix) { return prefix.string() + ".lanediff-begun"; }

// A folder with neither mark may be the user's.
fs::path prefix_of(int release) {
  fs::path prefix = cache_root() / "llvm" / std::to_string(release);
  std::error_code ignored;
  while (fs::exists(prefix, ignored) && !fs::exists(begun_mark(prefix), ignored) &&
         !fs::exists(prefix / kCompleteMark, ignored))
    prefix += "_";
  return prefix;
}

void install(int release, const fs::path& client) {
  const fs::path prefix = prefix_of(release);
  const fs::path begun = begun_mark(prefix);
  write_file(begun, "");
  fmt::print(stderr, "lanediff: installing LLVM {} from conda-forge into {} (only this once)\n", release,
             prefix.string());
  std::error_code ignored;
  fs::remove_all(prefix, ignored);
  const ProcessResult result = run_process({
      .words = {client, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel",
                "conda-forge", fmt::format("llvm-tools={}", release)},
      .time_limit = std::chrono::minutes(30),
  });
  if (!result.succeeded() || !is_executable(prefix / "bin/llc")) {
    fs::remove_all(prefix, ignored);
    if (!fs::exists(prefix)) fs::remove(begun);
    throw InputError("llvm@{}: {} could not install it from conda-forge: {}", release, client.string(),
                     result.timed_out ? "it took too long" : shortened(result.output));
  }
  write_file(prefix / kCompleteMark, "");
  fs::remove(begun);
}

std::optional<fs::path> find_unnumbered_llc(int release) {
  const std::optional<fs::path> plain = find_on_path("llc");
  if (!plain) return {};
  try {
    // A snapshot or a vendor's fork, such as 19.0.0git, is not the release.
    const Compiler& llc = Compiler::identify_installed(*plain);
    return llc.release == release && !text::contains(llc.version, "git") ? plain : std::nullopt;
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

std::optional<fs::path> find_conda_client() {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (std::optional<fs::path> client = find_on_path(name)) return client;
  }
  // Their usual set-up makes a shell function, and leaves the program itself off the PATH.
  for (const char* variable : {"MAMBA_EXE", "CONDA_EXE"}) {
    if (fs::path client = text::environment_value(variable); is_executable(client)) return client;
  }
  return {};
}

std::optional<fs::path> find_cached_llc(int release) {
  const fs::path llc = prefix_of(release) / "bin/llc";
  return is_executable(llc) && fs::exists(prefix_of(release) / kCompleteMark) ? std::optional(llc)
                                                                              : std::nullopt;
}

fs::path obtain_llc(int release) {
  if (std::optional<fs::path> llc = find_installed("llc", release)) return *llc;
  if (std::optional<fs::path> llc = find_cached_llc(release)) return *llc;
  if (std::optional<fs::path> llc = find_unnumbered_llc(release)) return *llc;
  if (release < kFirstCondaRelease || release > kLastCondaRelease) {
    throw InputError(
        "llvm@{}: lanediff can install releases {} to {}; for a newer one, give the path of its llc", release,
        kFirstCondaRelease, kLastCondaRelease);
  }
  const std::optional<fs::path> client = find_conda_client();
  if (!client) {
    throw InputError(
        "llvm@{0}: llc-{0} is not installed; install it, or put micromamba, mamba or conda on the PATH so "
        "that lanediff can get it from conda-forge",
        release);
  }
  // One lock for all releases, because they share the client's package cache.
  const FileLock lock(cache_folder("llvm") / "lock");
  if (!find_cached_llc(release)) install(release, *client);
  return prefix_of(release) / "bin/llc";
}

}  // namespace lanediff
