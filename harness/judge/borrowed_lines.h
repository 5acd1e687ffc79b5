#pragma once

#include "judge/compiled_case.h"
#include "judge/own_lines.h"

namespace lanediff {

// Source lines for the last build's code, where that has none. They come from a second compile with debug
// info, and only for the functions that it leaves the same to the byte.
class BorrowedLines {
 public:
  BorrowedLines(const CompiledCase& compiled_case, const LoadedKernel& kernel);

  // By an address in the code object.
  const std::optional<std::string>& at(u64 address);

 private:
  struct Twin {
    u64 size = 0;
    u64 address = 0;
  };

  std::optional<std::string> find(u64 address) const;

  OwnLines own_;
  std::map<u64, std::optional<std::string>> known_;
  std::shared_ptr<const CodeObject> code_;
  // By the address of each function in the code that runs.
  std::map<u64, Twin> twins_;
};

}  // namespace lanediff
