#include <set>

#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/compile.h"
#include "toolchain/linker.h"

namespace lanediff {
namespace {

// Assemblers write no dependency file, so this follows .include and .incbin.
void collect_includes(std::string_view assembly, const std::vector<fs::path>& folders,
                      std::set<fs::path>& found) {
  for (const std::string_view line : text::lines(assembly)) {
    const bool is_text = text::contains(line, ".include");
    if (!is_text && !text::contains(line, ".incbin")) continue;
    const fs::path name = text::until(text::after(line, "\""), "\"");
    for (const fs::path& folder : folders) {
      const fs::path file = folder / name;
      if (std::error_code ignored; !fs::is_regular_file(file, ignored)) continue;
      if (found.insert(file).second && is_text) collect_includes(read_file(file), folders, found);
      break;
    }
  }
}

// Releases spell the triple in their own ways, and an assembler that takes no features reads them from here.
std::string with_plain_triple(std::string assembly, const Job& job) {
  const std::string_view id = text::until(text::after(text::after(assembly, ".amdgcn_target"), "\""), "\"");
  if (const size_t end = id.find("-gfx"); end != text::kNowhere && text::contains(id, "-amdhsa-"))
    return assembly.replace(id.data() - assembly.data(), end, fmt::format("{}-", kTriple));
  if (!id.empty() || !job.wants_module_flags()) return assembly;
  return fmt::format(".amdgcn_target \"{}--{}\"\n{}", kTriple, job.request.target.id(), assembly);
}

text::Words assembler_command(const Job& job) {
  const std::optional<int> version = job.flags.code_object_version;
  text::Words words;
  if (job.compiler.is_clang()) {
    words = job.clang_for_target();
    text::append(words, {"-c", "-x", "assembler"});
    if (job.flags.wave_size == 64U) words.emplace_back("-mwavefrontsize64");
    if (version) words.push_back(fmt::format("-mcode-object-version={}", *version));
  } else {
    const std::optional<fs::path> assembler = job.compiler.companion("llvm-mc");
    if (!assembler) {
      throw InputError("{}: assembling it needs llvm-mc: apt install llvm-22", job.request.source.string());
    }
    words = {*assembler, "-filetype=obj"};
    text::append(words, job.target_flags_for_llvm_tool("-triple"));
    for (const std::string& flag : job.flags.backend) {
      if (flag.starts_with("-mattr=")) words.push_back(flag);
    }
    if (version) words.push_back(fmt::format("-amdhsa-code-object-version={}", *version));
  }
  if (job.flags.has_front_end_flag({"-g"})) words.emplace_back("-g");
  return words;
}

}  // namespace

Module assemble(const Job& job) {
  const std::string assembly = with_plain_triple(read_source_text(job.request.source), job);
  const fs::path copy = store_in_cache(assembly, ".s");
  std::vector<fs::path> folders = job.flags.include_folders();
  folders.insert(folders.begin(), job.source().parent_path());

  text::Words words = assembler_command(job);
  for (const fs::path& folder : folders) words.push_back("-I" + folder.string());
  const ToolRun run{words, copy};
  words.push_back(copy);

  // Whatever the flags say, the assembler looks in the working folder first.
  folders.insert(folders.begin(), fs::current_path());
  std::set<fs::path> includes;
  collect_includes(assembly, folders, includes);
  const CacheKey key =
      job.cache_key(words).add_tool(words.front()).add(text::Words(includes.begin(), includes.end()));

  Module module = run_cached(key, [&](const fs::path& scratch) -> StepResult {
    const fs::path object = scratch / "module.o";
    if (std::optional<CompileFailure> failure = job.run(words, object)) return {{.failure = failure}};
    return {link_object(object, &job.compiler, scratch, job.request.time_limit),
            {includes.begin(), includes.end()}};
  });
  module.runs = {run};
  return naming_source(module, copy, job.request.source);
}

}  // namespace lanediff
