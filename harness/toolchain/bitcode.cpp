#include "toolchain/bitcode.h"

#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/failure.h"
#include "toolchain/installed.h"
#include "toolchain/job.h"

namespace lanediff {
namespace {

fs::path find_disassembler(const fs::path& file, const Compiler* reader) {
  const std::optional<fs::path> tool =
      reader != nullptr ? reader->companion("llvm-dis") : find_newest_installed("llvm-dis");
  if (tool) return *tool;
  throw InputError("{}: reading bitcode needs llvm-dis: apt install llvm-22", file.string());
}

}  // namespace

Module disassemble_bitcode(const fs::path& file, const Compiler* reader) {
  const fs::path copy = store_in_cache(read_file(file), ".bc");
  const fs::path tool = find_disassembler(file, reader);
  const auto disassemble = [&](const fs::path& scratch) -> StepResult {
    const text::Words words = {tool, copy, "-o", scratch / "module.ll"};
    const std::optional<CompileFailure> failure =
        failure_of(words, run_tool(words, scratch, std::chrono::minutes(5)));
    if (!failure) return {{.ir = words.back()}};
    return {{.failure = CompileFailure{CompileFailure::Kind::Unusable, failure->message}}};
  };
  const CacheKey key = CacheKey().add_tool(tool).add({reader != nullptr ? reader->identity : "", copy});
  return naming_source(run_cached(key, disassemble), copy, file);
}

std::string read_ir_text(const fs::path& file) {
  if (source_kind(file) != SourceKind::Bitcode) return read_source_text(file);
  const Module module = disassemble_bitcode(file, nullptr);
  return module.ir ? read_file(*module.ir) : "";
}

}  // namespace lanediff
