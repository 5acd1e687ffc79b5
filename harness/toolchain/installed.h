#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

// Finds programs by their names alone, without running them.
namespace lanediff {

// Far enough ahead for the packages of trunk.
constexpr int kHighestRelease = 40;

bool is_there(const fs::path& path);
bool is_executable(const fs::path& file);
std::optional<fs::path> find_on_path(const std::string& name);

// An LLVM tool, such as "llc", of one release: llc-19 on the PATH, or in that release's usual folder.
std::optional<fs::path> find_installed(const std::string& name, int release);
// Every installed release of a tool, newest first, and last the one with no number in its name.
std::vector<fs::path> find_all_installed(const std::string& name);
// The first of those.
std::optional<fs::path> find_newest_installed(const std::string& name);

// The user's own ROCm: $ROCM_PATH, else /opt/rocm if it is there.
std::optional<fs::path> find_own_rocm();

}  // namespace lanediff
