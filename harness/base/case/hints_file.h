#pragma once

#include <regex>

#include "case/hints.h"

namespace lanediff {

class HintsFile {
 public:
  // Throws InputError.
  explicit HintsFile(const fs::path& file);

  // Of all entries whose patterns match, in the file's order.
  Hints for_kernel(const std::string& source, const std::string& name, const std::string& symbol) const;

 private:
  struct Entry {
    std::regex file;
    std::regex kernel;
    Hints hints;
  };

  std::vector<Entry> entries_;
};

}  // namespace lanediff
