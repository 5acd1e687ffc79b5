#include "toolchain/job.h"

#include <fmt/core.h>

#include "ir/text/attributes.h"
#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/failure.h"
#include "toolchain/linker.h"
#include "toolchain/wave_features.h"

namespace lanediff {

std::optional<CompileFailure> Job::run(text::Words words, const fs::path& output) const {
  text::append(words, {"-o", output});
  std::optional<CompileFailure> failure =
      failure_of(words, run_tool(words, output.parent_path(), request.time_limit));
  return failure ? failure : missing_output(words, output);
}

// Trunk and vendors' branches share their version numbers, so only a trial tells.
bool Job::wants_module_flags() const {
  if (!request.target.xnack && !request.target.sramecc) return false;
  const fs::path probe =
      store_in_cache(ir::with_module_flag("define void @f() {\n  ret void\n}\n", "amdgpu.xnack", 1), ".ll");
  text::Words words{compiler.program, "-mcpu=gfx900", probe};
  text::append(words, compiler.is_clang()
                          ? text::Words{fmt::format("--target={}", kTriple), "-nogpulib", "-S"}
                          : text::Words{fmt::format("-mtriple={}", kTriple)});
  const CacheKey key =
      CacheKey{.words = words, .lasts = !compiler.is_opaque, .occasion = compiler.occasion}.add(
          {compiler.identity});
  const Module module = run_cached(key, [&](const fs::path& scratch) -> StepResult {
    const fs::path assembly = scratch / "probe.s";
    return {{.failure = run(words, assembly), .code = assembly}};
  });
  return !module.failure && text::contains(read_file(module.code), "gfx900:xnack+");
}

std::string Job::with_module_flags(std::string ir) const {
  const Target target = wants_module_flags() ? request.target : Target{};
  return ir::with_module_flag(ir::with_module_flag(std::move(ir), "amdgpu.xnack", target.xnack),
                              "amdgpu.sramecc", target.sramecc);
}

text::Words Job::target_features() const {
  const Target target = wants_module_flags() ? Target{} : request.target;
  text::Words features;
  if (target.sramecc) {
    features.push_back(
        fmt::format("{}{}", *target.sramecc ? '+' : '-', compiler.release < 12 ? "sram-ecc" : "sramecc"));
  }
  if (target.xnack) features.emplace_back(*target.xnack ? "+xnack" : "-xnack");
  if (flags.wave_size) features.push_back(wave_feature(*flags.wave_size));
  return features;
}

text::Words Job::target_flags_for_llvm_tool(std::string_view triple_flag) const {
  text::Words words = {fmt::format("{}={}", triple_flag, kTriple), "-mcpu=" + request.target.processor};
  if (const text::Words features = target_features(); !features.empty()) {
    words.push_back("-mattr=" + text::joined(features, ","));
  }
  return words;
}

text::Words Job::clang_for_target() const {
  text::Words words = {compiler.program, fmt::format("--target={}", kTriple), "-fno-crash-diagnostics", "-w"};
  const bool reads_target_ids = compiler.release >= 12;
  words.push_back("-mcpu=" + (reads_target_ids ? request.target.id() : request.target.processor));
  if (!reads_target_ids) {
    for (const std::string& feature : target_features()) {
      if (!is_wave_feature(feature))
        words.push_back((feature.starts_with('+') ? "-m" : "-mno-") + feature.substr(1));
    }
  }
  return words;
}

CacheKey Job::cache_key(const text::Words& command) const {
  CacheKey key{.words = command, .lasts = !compiler.is_opaque, .occasion = compiler.occasion};
  key.add({compiler.identity}).add_tool(find_linker(&compiler));
  for (const char* variable :
       {"CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "HIP_PATH", "HIP_DEVICE_LIB_PATH"})
    key.add({text::environment_value(variable)});
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string folders = text::environment_value(variable);
    key.add({folders});
    for (const std::string_view folder : text::split(folders, ":")) key.add_include_folder(folder);
  }
  // Its edits may name any file.
  if (compiler.is_clang() && !text::environment_value("CCC_OVERRIDE_OPTIONS").empty()) key.lasts = false;
  text::Words all_flags = flags.front_end;
  text::append(all_flags, flags.backend);
  return key.add_files_named_by(all_flags, compiler.config_folders);
}

Flags flags_of(const CompileRequest& request) {
  Flags flags;
  try {
    flags.add(for_processor(request.flags, request.target),
              request.flags_folder.empty() ? request.source.parent_path() : request.flags_folder);
  } catch (const InputError& error) {
    throw InputError("{}: {}", request.source.string(), error.what());
  }
  return flags;
}

Module naming_source(Module module, const fs::path& copy, const fs::path& source) {
  if (module.failure) {
    module.failure->message = text::replaced(module.failure->message, copy.string(), source.string());
  }
  return module;
}

std::string read_source_text(const fs::path& file) {
  return text::replaced(read_text_file(file), "\r\n", "\n");
}

}  // namespace lanediff
