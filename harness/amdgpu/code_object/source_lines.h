#pragma once

#include <optional>
#include <string>

#include "code_object/elf_file.h"

namespace lanediff {

// A file's DWARF line tables. Lines only add to a report, so a damaged table gives none and is no error.
class SourceLines {
 public:
  explicit SourceLines(const ElfFile& file);

  // "file:line".
  std::optional<std::string> at(u64 address) const;

 private:
  // It holds up to the next address. Line 0 is none.
  struct Row {
    u64 address;
    u32 line;
    u32 file;
  };

  std::vector<Row> rows_;
  std::vector<std::string> files_;
};

}  // namespace lanediff
