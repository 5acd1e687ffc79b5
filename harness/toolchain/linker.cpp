#include "toolchain/linker.h"

#include <fstream>

#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/digest.h"
#include "toolchain/elf_summary.h"
#include "toolchain/failure.h"
#include "toolchain/installed.h"

namespace lanediff {

fs::path find_linker(const Compiler* compiler) {
  const std::optional<fs::path> linker =
      compiler != nullptr ? compiler->companion("ld.lld") : find_newest_installed("ld.lld");
  if (linker) return *linker;
  throw InputError("ld.lld is not installed, and code objects need it: apt install lld-22");
}

std::vector<std::string> link_command(const Compiler* compiler, bool allows_undefined) {
  return {find_linker(compiler), "-shared", allows_undefined ? "--noinhibit-exec" : "--no-undefined"};
}

Module link_object(const fs::path& object, const Compiler* compiler, const fs::path& scratch,
                   std::chrono::seconds time_limit, bool allows_undefined) {
  const std::optional<ElfSummary> elf = summarize_elf(object);
  if (!elf) {
    return {.failure = CompileFailure{CompileFailure::Kind::Unusable,
                                      "the compiler's output is not an object file; check its flags"}};
  }
  if (!elf->is_relocatable) return {.code = object};

  const fs::path code = scratch / "linked.hsaco";
  text::Words words = link_command(compiler, allows_undefined);
  text::append(words, {object, "-o", code});
  std::optional<CompileFailure> failure = failure_of(words, run_tool(words, scratch, time_limit));
  if (!failure) return {.code = code};
  failure->message = text::replaced(failure->message, scratch.string() + "/", "");
  return {.failure = failure};
}

Module load_built_code(const fs::path& file, std::chrono::seconds time_limit) {
  // A library can be gigabytes: read it here only for the message about why it cannot be read.
  if (!std::ifstream(file) || fs::is_directory(file)) read_file(file);
  const std::optional<ElfSummary> elf = summarize_elf(file);
  if (!elf || !elf->is_amdgpu || !elf->is_relocatable) return {.code = file};
  return run_cached(CacheKey().add_tool(find_linker(nullptr)).add({"link", digest(read_file(file))}),
                    [&](const fs::path& scratch) {
                      return StepResult{link_object(fs::absolute(file), nullptr, scratch, time_limit)};
                    });
}

}  // namespace lanediff
