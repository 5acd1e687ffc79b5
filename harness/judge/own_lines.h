#pragma once

#include <map>

#include "case/text.h"

namespace lanediff {

// Tools read lanediff's copy of a source, in the cache, and then cite its lines.
class OwnLines {
 public:
  explicit OwnLines(fs::path original) : original_(std::move(original)) {}

  // The text with the user's file in place of a copy, wherever the cited line is the same in both.
  std::string cite(const std::string& text);

 private:
  const text::Words& lines_of(const fs::path& file);

  fs::path original_;
  std::map<fs::path, text::Words> lines_;
};

}  // namespace lanediff
