#include "judge/captures.h"

#include "case/case.h"
#include "case/setting.h"
#include "case/source_kind.h"
#include "code_object/source_name.h"

namespace lanediff {

bool Captures::add(const fs::path& file) {
  if (!is_toml_file(file)) return false;
  try {
    // Not load_case, which would read all its buffers.
    const Setting top = read_toml_file(file);
    if (source_kind(top.require("source", "a case").as_path()) != SourceKind::CodeObject) return false;
    const std::string& kernel = top.require("kernel", "a case").as_string();
    all_.push_back({file, kernel, source_name(kernel)});
    return true;
  } catch (const InputError&) {
    // It is judged by itself, which reports what is wrong with it.
    return false;
  }
}

std::vector<fs::path> Captures::claim(const Kernel& kernel) {
  const std::scoped_lock lock(mutex_);
  std::vector<fs::path> files;
  for (const auto& [file, written, name] : all_) {
    // Releases mangle some templates differently. Only a template's name tells it from its overloads.
    const bool is_instance = kernel.name.ends_with('>') && name == kernel.name;
    if (written == kernel.symbol || written == kernel.name || is_instance) files.push_back(file);
  }
  claimed_.insert(files.begin(), files.end());
  return files;
}

std::vector<std::string> Captures::unclaimed() const {
  std::vector<std::string> kernels;
  for (const auto& [file, written, name] : all_) {
    if (!is_claimed(file)) kernels.push_back(written);
  }
  return kernels;
}

bool Captures::is_claimed(const fs::path& file) const {
  const std::scoped_lock lock(mutex_);
  return claimed_.contains(file);
}

}  // namespace lanediff
