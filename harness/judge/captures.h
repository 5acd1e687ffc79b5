#pragma once

#include <mutex>
#include <set>

#include "code_object/kernel.h"
#include "support/files.h"

namespace lanediff {

// Cases of code that is already built, as `exec --capture` writes them, given beside a project. The project's
// kernels claim them, so that they run on what each build makes of the source. Safe to share between threads.
class Captures {
 public:
  // False if the file is no such case.
  bool add(const fs::path& file);
  std::vector<fs::path> claim(const Kernel& kernel);
  bool is_claimed(const fs::path& file) const;
  // The kernel of each that is not.
  std::vector<std::string> unclaimed() const;

 private:
  struct Capture {
    fs::path file;
    // As the case writes it, and demangled.
    std::string kernel;
    std::string name;
  };

  std::vector<Capture> all_;
  mutable std::mutex mutex_;
  std::set<fs::path> claimed_;
};

}  // namespace lanediff
