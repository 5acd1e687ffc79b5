#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace lanediff {

// An llc or a clang, under whatever name or wrapper.
struct Compiler {
  enum class Kind { Llc, Clang };

  Kind kind = Kind::Llc;
  // What to run.
  fs::path program;
  // Where the real compiler lies, behind links and wrapper scripts.
  fs::path folder;
  int release = 0;
  // As it prints it, such as 23.0.0git.
  std::string version;
  // Changes whenever the compiler, its wrapper or a library that it loads does.
  std::string identity;
  // It is a wrapper, or for another reason may change while `identity` does not.
  bool is_opaque = false;
  // Differs for each call of identify().
  unsigned occasion = 0;
  // Where a clang looks for configuration files.
  std::vector<fs::path> config_folders;

  // Runs `program --version`. Throws InputError for a program that is neither.
  static Compiler identify(const fs::path& program);
  // The same, remembered, for compilers that nobody rebuilds while lanediff runs.
  static const Compiler& identify_installed(const fs::path& program);

  bool is_clang() const { return kind == Kind::Clang; }
  // Such as "clang 22.1.8".
  std::string name() const;
  // Another LLVM tool: the one beside this compiler, else its release's, else the newest installed.
  std::optional<fs::path> companion(const std::string& tool) const;
};

}  // namespace lanediff
