#pragma once

#include <optional>
#include <string>
#include <vector>

#include "case/hints.h"
#include "case/launch.h"
#include "case/shader_case.h"
#include "case/target.h"
#include "support/files.h"

namespace lanediff {

// What to build, and how to launch it.
struct Case {
  // The case file, or the bare kernel file.
  fs::path file;
  fs::path source;
  std::optional<std::string> kernel;
  std::optional<Target> target;
  std::vector<std::string> flags;
  // A bare kernel file has none, nor has a case with hints.
  std::optional<Launch> launch;
  ShaderCase shader;
  Hints hints;
  // What sets it apart from others of the same file, such as "RUN 2".
  std::string variant;
  // It is one of LLVM's tests, which need not define all that they use.
  bool is_llvm_test = false;
};

// Reads a case file, or wraps a bare kernel file. Throws InputError.
Case load_case(const fs::path& file);

// The case files and bare kernel files that `paths` name or hold, in a stable order and once each. A kernel
// file that a case names is left out. A path that cannot be used is kept, so that load_case reports it.
std::vector<fs::path> find_cases(const std::vector<fs::path>& paths);

// By its extension, in either letter case.
bool is_toml_file(const fs::path& file);

// The short name in reports: the folder of a case.toml, else the file's stem.
std::string case_name(const fs::path& file);
// The same, with its variant.
std::string name_of(const Case& subject);

}  // namespace lanediff
