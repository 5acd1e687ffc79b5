#include "toolchain/build.h"

#include <fstream>

#include "case/source_kind.h"
#include "case/text.h"
#include "support/error.h"
#include "toolchain/builds.h"
#include "toolchain/elf_summary.h"
#include "toolchain/gcn.h"
#include "toolchain/hip_command.h"
#include "toolchain/installed.h"
#include "toolchain/releases.h"

namespace lanediff {
namespace {

using text::Words;

// The compiler or file, then the flags.
Words split_build_word(std::string word) {
  // The quotes that hold the flags together also keep the shell from expanding this.
  if (word.starts_with("~/")) word.replace(0, 1, text::environment_value("HOME"));
  // A path with spaces needs no second layer of quotes: the longest start that names something is the path.
  for (size_t end = word.size(); end != text::kNowhere && end > 0; end = word.rfind(" -", end - 1)) {
    if (!is_there(word.substr(0, end))) continue;
    Words words = split_as_shell(word.substr(end));
    words.insert(words.begin(), word.substr(0, end));
    return words;
  }
  return split_as_shell(word);
}

// Decided without running the file: a user's HIP program would not stop at --version.
bool holds_gpu_code(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return false;
  const std::string name = file.filename();
  if (source_kind(file) == SourceKind::CodeObject || name.ends_with(".so") || text::contains(name, ".so."))
    return true;
  if (const std::optional<ElfSummary> elf = summarize_elf(file)) {
    return elf->is_amdgpu || elf->is_relocatable || elf->embeds_gpu_code;
  }
  std::string magic(32, '\0');
  std::ifstream(file, std::ios::binary).read(magic.data(), std::ssize(magic));
  return text::starts_with_any(magic, {"__CLANG_OFFLOAD_BUNDLE__", "CCOB"});
}

std::shared_ptr<const Build> from_folder(const std::string& word, const fs::path& folder,
                                         const Words& flags) {
  for (const char* inner : {"bin", "", "llvm/bin", "build/bin"}) {
    const fs::path llc = fs::absolute(folder / inner / "llc");
    const fs::path clang = llc.parent_path() / "clang";
    if (is_executable(llc) && is_executable(clang)) return make_compiler_build(word, llc, flags, clang);
    if (is_executable(llc)) return make_compiler_build(word, llc, flags);
    if (is_executable(clang)) return make_compiler_build(word, clang, flags);
  }
  throw InputError("{}: is a folder with no llc or clang in it or in its bin/", folder.string());
}

int release_named(const std::string& name) {
  const std::string_view digits = text::after(name, "@");
  const std::optional<int> release = text::leading_number(digits);
  if (!release || std::to_string(*release) != digits) {
    throw InputError("{}: write a release's major number, as in llvm@17", name);
  }
  return *release;
}

// A name such as llc-19.
std::optional<fs::path> find_by_name(const std::string& name) {
  if (text::contains(name, "/")) return {};
  if (std::optional<fs::path> program = find_on_path(name)) return program;
  const std::string tool(text::until(name, "-"));
  const std::optional<int> release = text::leading_number(text::after(name, "-"));
  return release && name == fmt::format("{}-{}", tool, *release) ? find_installed(tool, *release)
                                                                 : std::nullopt;
}

std::string advice_for_missing(const std::string& name) {
  const int release = text::leading_number(text::after(name, "-")).value_or(0);
  if (name.starts_with("llc-") && release >= kFirstCondaRelease && release <= kLastCondaRelease) {
    return fmt::format("write llvm@{} to have lanediff install it", release);
  }
  return "`lanediff doctor` lists the compilers that are installed";
}

}  // namespace

std::shared_ptr<const Build> Build::resolve(const std::string& word) {
  const Words words = split_build_word(word);
  if (words.empty()) throw InputError("a build cannot be empty: name a compiler, such as llc-22 or llvm@17");
  const std::string& name = words.front();
  const Words flags(words.begin() + 1, words.end());

  if (gcn_variants(name)) return make_gcn_build(word, name, flags);
  if (name.starts_with("vulkan:")) return make_driver_build(word, std::string(text::after(name, ":")), flags);
  if (name.starts_with("llvm@") && !text::contains(name, "/")) {
    return make_compiler_build(word, obtain_llc(release_named(name)), flags);
  }
  if (holds_gpu_code(name)) {
    if (!flags.empty()) throw InputError("{}: is already built, so it takes no flags", name);
    return make_prebuilt_build(word, name);
  }
  if (const std::optional<fs::path> program = find_by_name(name))
    return make_compiler_build(word, *program, flags);
  if (!is_there(name))
    throw InputError("{}: no such compiler, folder or file; {}", name, advice_for_missing(name));
  if (fs::is_directory(name)) return from_folder(word, name, flags);
  if (source_kind(name) || name.ends_with(".toml")) {
    throw InputError("{}: is a case or a kernel, but a build comes first, such as llc-22 or llvm@17", name);
  }
  if (!is_executable(name))
    throw InputError("{}: is neither an executable compiler nor a file of GPU code", name);
  return make_compiler_build(word, name, flags);
}

}  // namespace lanediff
