#pragma once

#include "case/source_kind.h"
#include "toolchain/build.h"
#include "toolchain/cache_key.h"
#include "toolchain/compiler.h"
#include "toolchain/flags.h"

namespace lanediff {

constexpr std::string_view kTriple = "amdgcn-amd-amdhsa";

// One source for one compiler.
struct Job {
  const Compiler& compiler;
  const CompileRequest& request;
  SourceKind kind;
  // The case's and the build's together.
  Flags flags;

  // In full, so that no tool takes a name that starts with '-' for a flag.
  fs::path source() const { return fs::absolute(request.source); }
  // Runs a tool, and says what went wrong, if anything. `output` is the file that it must write.
  std::optional<CompileFailure> run(text::Words words, const fs::path& output) const;
  // Whether XNACK or SRAM ECC is set, and this compiler takes them as module flags and not as features.
  bool wants_module_flags() const;
  // The IR with the target's settings in those flags, if the compiler wants that.
  std::string with_module_flags(std::string ir) const;
  // The target's features, such as +xnack, and the wave size, as this compiler spells them.
  text::Words target_features() const;
  // The start of a command line for llc or llvm-mc, or for a clang on IR, assembly or OpenCL.
  text::Words target_flags_for_llvm_tool(std::string_view triple_flag) const;
  text::Words clang_for_target() const;
  // Stands for the compiler, the linker, `command` and the files that the flags name.
  CacheKey cache_key(const text::Words& command) const;
};

// The case's flags. Throws InputError.
Flags flags_of(const CompileRequest& request);

// Tools read a tidied copy of the source. This makes their messages name the user's file instead.
Module naming_source(Module module, const fs::path& copy, const fs::path& source);

// Without a byte order mark or CRLF line ends, which some releases reject.
std::string read_source_text(const fs::path& file);

}  // namespace lanediff
