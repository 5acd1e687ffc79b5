#include "toolchain/cache_key.h"

#include <elf.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <fstream>
#include <set>

#include "toolchain/digest.h"

namespace lanediff {
namespace {

using text::Words;

bool is_file(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored);
}

// The loader searches for a plugin and its libraries, and its code may read anything.
bool loads_plugin(std::string_view flag) {
  if (flag.starts_with("--")) flag.remove_prefix(1);
  return text::is_any(text::until(flag, "="),
                      {"-load", "-load-pass-plugin", "-fplugin", "-fpass-plugin", "-hipspv-pass-plugin"});
}

Words flags_in(std::string_view content, const fs::path& folder) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> tokens;
  llvm::cl::tokenizeConfigFile(content, saver, tokens);
  Words flags;
  for (const char* token : tokens) flags.push_back(text::replaced(token, "<CFGDIR>", folder.string() + '/'));
  return flags;
}

class NamedFiles {
 public:
  NamedFiles(CacheKey& key, const std::vector<fs::path>& config_folders)
      : key_(key), config_folders_(config_folders) {}

  // `beside` is the folder of the file that holds the flags, if one does.
  void add_flags(const Words& flags, const fs::path& beside) {
    add_include_folders(flags);
    bool follows_config = false;
    for (const std::string& flag : flags) {
      // These move the folders in which configuration files are found.
      if (text::starts_with_any(flag, {"--config-user-dir", "--config-system-dir", "-no-canonical-prefixes"}))
        key_.lasts = false;
      if (follows_config || flag.starts_with("--config=")) {
        find_flag_file(follows_config ? flag : std::string(text::after(flag, "=")), beside);
      } else if (text::starts_with_any(flag, {"-Wl,", "-Wp,", "-Wa,"})) {
        for (const std::string_view part : text::split(flag, ",")) add_word(part, beside);
      } else {
        add_word(flag, beside);
      }
      follows_config = flag == "--config";
    }
  }

  void add_flag_file(const fs::path& file) {
    if (!is_file(file) || !seen_.insert(fs::canonical(file)).second) return;
    std::ifstream in(file, std::ios::binary);
    const std::string content(std::istreambuf_iterator<char>(in), {});
    key_.add({file_stamp(file), content});
    add_flags(flags_in(content, file.parent_path()), file.parent_path());
  }

 private:
  void add_include_folders(const Words& flags) {
    for (size_t i = 0; i < flags.size(); ++i) {
      for (const std::string_view name :
           {"-I", "-isystem", "-iquote", "-idirafter", "--include-directory="}) {
        if (!flags[i].starts_with(name)) continue;
        const bool is_separate = flags[i] == name && i + 1 < flags.size();
        key_.add_include_folder(is_separate ? flags[i + 1] : flags[i].substr(name.size()));
      }
    }
  }

  void add_word(std::string_view word, const fs::path& beside) {
    if (loads_plugin(word)) key_.lasts = false;
    const std::string value(word.starts_with('-') ? text::after(word, "=") : word);
    if (value.starts_with('@')) {
      find_flag_file(value.substr(1), beside);
    } else if (is_file(value)) {
      key_.add({file_stamp(value)});
    }
  }

  // Releases differ in where they look, so each place counts.
  void find_flag_file(const std::string& name, const fs::path& beside) {
    std::vector<fs::path> places{fs::absolute(name.empty() ? "." : name), beside / name};
    for (const fs::path& folder : config_folders_)
      places.insert(places.end(), {folder / name, folder / (name + ".cfg")});
    if (std::ranges::none_of(places, is_file)) key_.lasts = false;
    for (const fs::path& file : places) add_flag_file(file);
  }

  CacheKey& key_;
  const std::vector<fs::path>& config_folders_;
  std::set<fs::path> seen_;
};

}  // namespace

bool is_script(const fs::path& program) {
  std::string magic(SELFMAG, '\0');
  std::ifstream(program, std::ios::binary).read(magic.data(), SELFMAG);
  return magic != ELFMAG;
}

CacheKey& CacheKey::add(const Words& more) {
  text::append(words, more);
  return *this;
}

CacheKey& CacheKey::add_tool(const fs::path& program) {
  if (is_script(program)) lasts = false;
  return add({file_stamp(program)});
}

CacheKey& CacheKey::add_include_folder(const fs::path& folder) {
  include_folders.push_back(fs::absolute(folder.empty() ? "." : folder));
  return add({include_folders.back()});
}

CacheKey& CacheKey::add_files_named_by(const Words& flags, const std::vector<fs::path>& config_folders) {
  NamedFiles files(*this, config_folders);
  // Which of them clang reads depends on its release, its name and the triple.
  std::set<fs::path> configs;
  for (const fs::path& folder : config_folders) {
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(folder, missing)) {
      if (file.native().ends_with(".cfg")) configs.insert(file);
    }
  }
  for (const fs::path& file : configs) files.add_flag_file(file);
  files.add_flags(flags, {});
  return *this;
}

}  // namespace lanediff
