#pragma once

#include "infer/search.h"
#include "judge/kernel_pairs.h"

namespace lanediff {

// Infers launches for the kernels of one source. Safe to share between threads.
class LaunchFinder {
 public:
  explicit LaunchFinder(const CompiledCase& compiled_case);

  // The search is many times as quick on the IR that went into the backend. But the optimiser may have
  // dropped an access or a fault, so where its launches decide nothing, the IR that the reference judges by
  // is next. A kernel of a project then gets the effort of one that the user names.
  size_t attempts() const;
  // Throws Unsupported.
  Inference find(const KernelPair& pair, size_t attempt) const;
  // Whether the types of arguments and buffers are known.
  bool has_ir() const { return !guides_.empty(); }

 private:
  void add_guide(const fs::path& ir);
  SearchSettings settings_for(const KernelPair& pair, size_t attempt) const;

  const CompiledCase& compiled_case_;
  std::vector<std::shared_ptr<const ReferenceModule>> guides_;
  // The last guide is the IR that the reference judges by.
  bool has_source_ir_ = false;
  std::string why_no_ir_ = "there is no IR";
};

// Tells of an undecided result what stood in the search's way, and which hints may help.
void add_advice(Result& result, const Inference& inference);
// A calling kernel goes by its function's name.
std::string shown_name(const CompiledCase& compiled_case, const Kernel& kernel);

}  // namespace lanediff
