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
    // Those of 64 bits by a variable that ran. The backend has a routine of its own for large operands.
    size_t wide_divisions = 0;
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
