#pragma once

#include "support/files.h"

namespace lanediff {

// As a message names a file: from the working folder if it lies there, and else in full.
inline std::string shown_path(const fs::path& file) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(file, ignored).lexically_normal();
  const fs::path inner = whole.lexically_relative(fs::current_path(ignored));
  return inner.empty() || *inner.begin() == ".." ? whole : inner;
}

// The same for a file that debug info names. Of one that is on another machine, the folder says nothing.
inline std::string shown_source(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? shown_path(file) : file.filename().string();
}

}  // namespace lanediff
