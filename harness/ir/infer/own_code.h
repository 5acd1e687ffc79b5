#pragma once

#include <mutex>
#include <set>

#include "reference/reference.h"

namespace lanediff {

// A function or variable of ROCm's device libraries or of HIP's runtime.
bool is_library_symbol(std::string_view symbol);

// Tells how much of a kernel's own IR has run. Safe to share between threads.
class OwnCode {
 public:
  struct Reach {
    // Of the instructions outside the device libraries that neither constants nor the solver rule out.
    double share = 0;
    // The share that only the solver rules out, and that a compiler may therefore have kept.
    double unreachable = 0;
    bool misses_library_code = false;
  };

  // It works on copies in the module's LLVM context, so nothing else may use this module.
  explicit OwnCode(std::shared_ptr<const ReferenceModule> module) : module_(std::move(module)) {}

  // `blocks` are numbered as in ReferenceRun::blocks_reached.
  Reach reach(const std::string& kernel, const std::set<u32>& blocks) const;

 private:
  std::shared_ptr<const ReferenceModule> module_;
  mutable std::mutex mutex_;
};

}  // namespace lanediff
