#include "ir/text/attributes.h"
#include "ir/text/older_spelling.h"
#include "support/error.h"
#include "toolchain/bitcode.h"
#include "toolchain/cache.h"
#include "toolchain/compile.h"
#include "toolchain/gcn.h"
#include "toolchain/linker.h"
#include "toolchain/retarget.h"

namespace lanediff {
namespace {

using text::Words;

// Later releases take the version from the IR by themselves.
constexpr int kLastToIgnoreVersionInIr = 16;
constexpr int kFirstWithNewSpellings = 23;

// `input` is in the cache, where its name stands for its content. `ir` is the same as text.
Module run_backend(const Job& job, const fs::path& input, std::string_view ir,
                   std::string_view default_level) {
  Words words = backend_command(job, ir, default_level);
  const ToolRun run{words, input};
  words.push_back(input);
  Module made = run_cached(job.cache_key(words), [&](const fs::path& scratch) -> StepResult {
    const fs::path object = scratch / "module.o";
    const fs::path report = scratch / "passes.txt";
    if (selects_gcn_passes(words) && !job.compiler.is_clang())
      words.push_back("-gcn-report=" + report.string());
    if (std::optional<CompileFailure> failure = job.run(words, object)) return {{.failure = failure}};
    Module module =
        link_object(object, &job.compiler, scratch, job.request.time_limit, job.flags.is_relocatable());
    if (fs::exists(report)) module.pass_report = report;
    return {module};
  });
  made.runs = {run};
  return made;
}

void require_gpu_ir(const Job& job, std::string_view ir) {
  const std::string_view triple = ir::stated_triple(ir);
  if (!triple.empty() && !triple.starts_with("amdg") &&
      !text::contains_any(ir, {"amdgpu_kernel", "spir_kernel"})) {
    throw InputError("{}: is IR for {}, and has no AMDGPU kernel", job.request.source.string(), triple);
  }
}

}  // namespace

Words backend_command(const Job& job, std::string_view ir, std::string_view default_level) {
  const Compiler& compiler = job.compiler;
  Flags flags = job.flags;
  if (compiler.release == 14 && ir::uses_opaque_pointers(ir)) flags.add({"-opaque-pointers"}, {});
  if (!flags.code_object_version && compiler.release >= 12 && compiler.release <= kLastToIgnoreVersionInIr) {
    flags.code_object_version = ir::stated_code_object_version(ir);
  }

  if (compiler.is_clang()) {
    Words words = job.clang_for_target();
    if (compiler.release >= 10) words.emplace_back("-nogpulib");
    text::append(words, flags.for_front_end(default_level));
    text::append(words, flags.backend_through_clang());
    text::append(words, {"-c", "-x", "ir"});
    return words;
  }
  Words words = {compiler.program, "-filetype=obj"};
  text::append(words, job.target_flags_for_llvm_tool("-mtriple"));
  if (flags.code_object_version) {
    words.push_back(fmt::format("-amdhsa-code-object-version={}", *flags.code_object_version));
  }
  text::append(words, flags.for_llc(default_level));
  return words;
}

Module compile_ir(const Job& job) {
  const bool is_bitcode = job.kind == SourceKind::Bitcode;
  const bool is_machine_ir = job.kind == SourceKind::MachineIr;
  fs::path text_file = job.request.source;
  if (is_bitcode) {
    Module disassembled = disassemble_bitcode(job.request.source, &job.compiler);
    if (disassembled.failure) return disassembled;
    text_file = *disassembled.ir;
  }
  const std::string original = read_source_text(text_file);
  if (is_machine_ir && job.compiler.is_clang()) {
    return {.failure = CompileFailure{CompileFailure::Kind::Unusable, "a clang cannot read MIR: use an llc"}};
  }
  require_gpu_ir(job, original);
  // Release 13 parses them and then crashes, which would pass for a bug in its backend.
  if (job.compiler.release < 14 && ir::uses_opaque_pointers(original)) {
    return {.failure = CompileFailure{
                CompileFailure::Kind::Unusable,
                job.compiler.name() + " cannot read IR with `ptr`: that needs LLVM 14 or newer"}};
  }

  std::string ir = retargeted(original, job.request.target.processor, job.target_features());
  if (is_machine_ir && job.wants_module_flags() && ir != job.with_module_flags(ir)) {
    return {.failure = CompileFailure{CompileFailure::Kind::Unusable,
                                      fmt::format("{} takes {} from module flags: put `amdgpu.xnack` and "
                                                  "`amdgpu.sramecc` into the MIR's module",
                                                  job.compiler.name(), job.request.target.id())}};
  }
  if (!is_machine_ir) ir = job.with_module_flags(std::move(ir));
  if (!is_machine_ir && job.compiler.release < kFirstWithNewSpellings) ir = ir::in_older_spelling(ir);
  const fs::path ir_file = store_in_cache(ir, is_machine_ir ? ".mir" : ".ll");
  // Text loses the order of use lists, on which a bug can depend.
  const fs::path input =
      is_bitcode && ir == original ? store_in_cache(read_file(job.source()), ".bc") : ir_file;
  Module module = naming_source(run_backend(job, input, ir, "2"), input, job.request.source);
  if (!is_machine_ir) module.ir = ir_file;
  return module;
}

Module compile_front_end_ir(const Job& job, const fs::path& file, std::string_view default_level) {
  const std::string ir = job.with_module_flags(read_file(file));
  const fs::path input = job.wants_module_flags() ? store_in_cache(ir, ".ll") : file;
  Module module = run_backend(job, input, ir, default_level);
  module.ir = input;
  return module;
}

}  // namespace lanediff
