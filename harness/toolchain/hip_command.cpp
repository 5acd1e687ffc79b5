#include "toolchain/hip_command.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "case/text.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/flags.h"

namespace lanediff {
namespace {

using text::is_any;
using text::starts_with_any;
using text::Words;

constexpr int kMaxResponseFileDepth = 8;

Words with_response_files_read(const Words& words, const fs::path& folder, int depth = 0) {
  if (depth > kMaxResponseFileDepth) throw InputError("its response files include each other");
  Words all;
  for (const std::string& word : words) {
    // CMake writes a module map only as it builds, and device code imports no modules.
    if (!word.starts_with('@')) {
      all.push_back(word);
    } else if (!word.ends_with(".modmap")) {
      const Words inner = split_as_shell(read_text_file(folder / word.substr(1)));
      text::append(all, with_response_files_read(inner, folder, depth + 1));
    }
  }
  return all;
}

// These and the next word concern the host, the linker or the files that are written.
bool is_unwanted_pair(std::string_view flag) {
  return is_any(flag, {"-o", "-MF", "-MT", "-MQ", "-MJ", "-L", "-l", "-Xlinker", "-Xassembler", "-Xarch_host",
                       "-Xoffload-linker", "-target", "-include-pch", "--serialize-diagnostics"});
}

// The same for single words. What Flags does not know for a front end's, such as -march, goes too.
bool is_unwanted(std::string_view flag) {
  const bool turns_off_host_feature =
      flag.starts_with("-mno-") && !starts_with_any(flag, {"-mno-wavefront", "-mno-unsafe", "-mno-tgsplit",
                                                           "-mno-amdgpu", "-mno-cumode", "-mno-xnack"});
  return turns_off_host_feature || is_any(flag, {"-pthread", "--hip-link"}) ||
         (flag.starts_with("-W") && !flag.starts_with("-Wp,-D") && !flag.starts_with("-Wno-")) ||
         starts_with_any(flag, {"-fPI",
                                "-fpic",
                                "-fpie",
                                "-flto",
                                "-foffload-lto",
                                "-fopenmp",
                                "-fsanitize",
                                "-fprofile",
                                "-fcoverage",
                                "-ftest-coverage",
                                "-fstack-protector",
                                "-fstack-clash",
                                "-fcf-protection",
                                "-fcolor-diagnostics",
                                "-fdiagnostics-",
                                "-ftime-",
                                "-fuse-ld",
                                "-fsyntax-only",
                                "-R",
                                "--offload-",
                                "--no-offload-new",
                                "--no-offload-compress",
                                "--cuda-device-only",
                                "--gpu-bundle-output",
                                "--driver-mode"});
}

class CommandReader {
 public:
  explicit CommandReader(Words words) : words_(std::move(words)) {
    while (next_ < words_.size()) read(words_[next_++]);
  }

  bool makes_device_code(const fs::path& source) const {
    if (is_host_only_) return false;
    if (language_) return *language_ == "hip";
    const std::string extension = lower_case(source.extension().string());
    const bool is_cpp = is_any(extension, {".cpp", ".cc", ".cxx", ".cu"});
    return extension == ".hip" || (is_cpp && (uses_hipcc_ || (!targets_.empty() && !uses_openmp_)));
  }

  std::optional<Target> target() const {
    if (targets_.empty()) return {};
    const std::string& best = *std::ranges::min_element(
        targets_, {}, [](const std::string& id) { return rank_as_default(text::until(id, ":")); });
    if (find_subtarget(text::until(best, ":")) != nullptr) return Target::parse(best);
    // LLVM may not know it either, and --target may yet name another.
    return Target{.processor = std::string(text::until(targets_.front(), ":"))};
  }

  Words flags(const fs::path& folder) const {
    Flags sorted;
    sorted.add(front_end_, folder);
    sorted.backend.clear();
    sorted.add(backend_, folder);
    Words words = sorted.for_front_end(uses_hipcc_ ? "3" : "0");
    for (const std::string& flag : sorted.backend) text::append(words, {"-mllvm", flag});
    return words;
  }

 private:
  std::string value_of(const std::string& flag) {
    if (next_ == words_.size()) throw InputError("the flag {} needs a value", flag);
    return words_[next_++];
  }

  void add_targets(std::string_view list) {
    for (const std::string_view id : text::split(list, ",")) {
      if (id.starts_with("gfx")) targets_.emplace_back(id);
    }
  }

  void read(const std::string& word) {
    uses_openmp_ |= word == "-fopenmp";
    if (!word.starts_with('-')) {
      // The compiler may follow a launcher, such as ccache.
      uses_hipcc_ |= fs::path(word).stem() == "hipcc";
    } else if (is_any(word, {"--cuda-host-only", "--offload-host-only"})) {
      is_host_only_ = true;
    } else if (word.starts_with("-x")) {
      language_ = word == "-x" ? value_of(word) : word.substr(2);
    } else if (word == "--offload-arch") {
      add_targets(value_of(word));
    } else if (starts_with_any(word, {"--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target="})) {
      add_targets(text::after(word, "="));
    } else if (word == "-mllvm") {
      text::append(backend_, {word, value_of(word)});
    } else if (word.starts_with("-mllvm=")) {
      text::append(backend_, {"-mllvm", std::string(text::after(word, "="))});
    } else if (word == "-Xarch_device") {
      read(value_of(word));
    } else if (starts_with_any(word, {"-Xarch_gfx", "-Xarch_amdg"})) {
      text::append(front_end_, {word, value_of(word)});
    } else if (is_unwanted_pair(word) || word.starts_with("-Xarch_")) {
      value_of(word);
    } else if (is_any(word, {"-Xclang", "-Xpreprocessor"})) {
      read_passed_on(word, value_of(word));
    } else if (is_any(word, {"-D", "-U", "-I", "-B", "-include", "-isystem", "-iquote", "-idirafter",
                             "-imacros", "-isysroot"})) {
      front_end_.push_back(word + value_of(word));
    } else if (is_any(word, {"--sysroot", "--rocm-path", "--hip-path", "--std"})) {
      front_end_.push_back(word + "=" + value_of(word));
    } else if (!is_unwanted(word)) {
      front_end_.push_back(word);
    }
  }

  // A precompiled header suits only the compiler that made it. CMake names the header itself as well.
  void read_passed_on(const std::string& flag, const std::string& value) {
    if (value != "-include-pch") return text::append(front_end_, {flag, value});
    value_of(value_of(value));
  }

  Words words_;
  size_t next_ = 0;
  Words front_end_;
  Words backend_;
  Words targets_;
  std::optional<std::string> language_;
  bool uses_hipcc_ = false;
  bool uses_openmp_ = false;
  bool is_host_only_ = false;
};

}  // namespace

Words split_as_shell(const std::string& line) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

std::optional<Case> case_of_hip_command(const Words& command, const fs::path& source,
                                        const fs::path& folder) {
  const CommandReader reader(with_response_files_read(command, folder));
  if (!reader.makes_device_code(source)) return {};
  return Case{.file = source, .source = source, .target = reader.target(), .flags = reader.flags(folder)};
}

}  // namespace lanediff
