#include "case/hints_file.h"

namespace lanediff {
namespace {

std::regex read_pattern(const Setting* entry) try {
  return std::regex(entry != nullptr ? entry->as_string() : "");
} catch (const std::regex_error& error) {
  entry->fail("`{}` is not a regular expression: {}", entry->key, error.what());
}

}  // namespace

HintsFile::HintsFile(const fs::path& file) {
  const Setting top = read_toml_file(file);
  top.allow_only({"hint"}, "a file of hints");
  for (const Setting& table : top.tables("hint")) {
    Hints hints = read_hints(table, {"file", "kernel"});
    entries_.push_back(
        {read_pattern(table.find("file")), read_pattern(table.find("kernel")), std::move(hints)});
  }
}

Hints HintsFile::for_kernel(const std::string& source, const std::string& name,
                            const std::string& symbol) const {
  Hints all;
  for (const auto& [file, kernel, hints] : entries_) {
    if (std::regex_search(source, file) &&
        (std::regex_search(name, kernel) || std::regex_search(symbol, kernel)))
      all.include(hints);
  }
  return all;
}

}  // namespace lanediff
