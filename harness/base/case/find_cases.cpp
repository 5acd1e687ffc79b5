#include <algorithm>
#include <set>

#include "case/case.h"
#include "case/case_folder.h"
#include "case/launch_reader.h"
#include "case/source_kind.h"
#include "case/text.h"

namespace lanediff {
namespace {

// The same for every spelling of a path.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : canonical;
}

// What can still be told of a file that is not valid TOML: its `key = value` lines.
std::vector<Setting> salvage_entries(const fs::path& file) {
  check_file_size(file, kMaxCaseFileBytes, "");
  const std::string text = read_text_file(file);
  std::vector<Setting> entries;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_line(rest);
    line = text::trimmed(line.substr(0, line.find('#')));
    const size_t equals = std::min(line.find_first_of("=:"), line.size());
    entries.push_back({.kind = Setting::Kind::String,
                       .key = std::string(text::trimmed(line.substr(0, equals), " \t[]")),
                       .text = std::string(text::trimmed(line.substr(equals), " \t=:\"'"))});
    // Later keys belong to this table.
    if (line.starts_with('[')) break;
  }
  return entries;
}

// Nothing if the file cannot be read at all.
std::optional<std::vector<Setting>> top_entries(const fs::path& file) {
  try {
    return read_toml_file(file).items;
  } catch (const InputError&) {
    try {
      return salvage_entries(file);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }
}

bool is_case_entry(const Setting& entry) {
  // No key of a case is a plain table, as [target] is in a Cargo.toml.
  // A file of hints is no case.
  return entry.kind != Setting::Kind::Table && entry.key != "hint" &&
         std::ranges::count(kCaseKeys, lower_case(entry.key)) != 0;
}

// The others are HIP only where a case, a project or the user names them.
bool is_searched_for(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return source_kind(file) && extension != ".cc" && extension != ".cxx" && extension != ".cu";
}

class CaseFinder {
 public:
  void add_path(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      std::set<fs::path> visited;
      const size_t before = found_.size();
      add_folder(path, visited);
      if (found_.size() > before) return;
    } else if (is_toml_file(path)) {
      note_case(path);
    }
    found_.push_back(path);
  }

  std::vector<fs::path> result() && {
    std::set<fs::path> taken = std::move(named_sources_);
    std::erase_if(found_, [&](const fs::path& path) { return !taken.insert(identity(path)).second; });
    return std::move(found_);
  }

 private:
  void add_folder(const fs::path& folder, std::set<fs::path>& visited) {
    // Links may form a loop.
    if (!visited.insert(identity(folder)).second) return;
    std::error_code error;
    std::set<fs::path> entries;
    for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
      if (!it->path().filename().string().starts_with('.') && !is_by_product(it->path()))
        entries.insert(it->path());
    }
    if (error) found_.push_back(folder);
    for (const fs::path& entry : entries) {
      if (fs::is_directory(entry, error)) {
        add_folder(entry, visited);
      } else if (is_toml_file(entry) ? note_case(entry) : is_searched_for(entry)) {
        found_.push_back(entry);
      }
    }
  }

  // Records the kernel file that `file` names. False if it is plainly no case.
  bool note_case(const fs::path& file) {
    const std::optional<std::vector<Setting>> entries = top_entries(file);
    if (!entries) return true;
    if (lower_case(file.filename().string()) != "case.toml" &&
        std::ranges::none_of(*entries, is_case_entry)) {
      return false;
    }
    // Under any key, since a broken case may have misspelled `source`.
    for (const Setting& entry : *entries) {
      if (source_kind(entry.text)) named_sources_.insert(identity(file.parent_path() / entry.text));
    }
    return true;
  }

  std::vector<fs::path> found_;
  std::set<fs::path> named_sources_;
};

}  // namespace

std::vector<fs::path> find_cases(const std::vector<fs::path>& paths) {
  CaseFinder finder;
  for (const fs::path& path : paths) finder.add_path(path);
  return std::move(finder).result();
}

}  // namespace lanediff
