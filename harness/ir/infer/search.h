#pragma once

#include <functional>

#include "case/target.h"
#include "infer/profile.h"
#include "reference/reference.h"

namespace lanediff {

struct SearchSettings {
  Target target;
  unsigned wave_size = 64;
  // Whether the source allows fast math or calls an approximate function.
  std::function<bool()> approximates_floats;
  // For a kernel that the reference cannot follow: whether a launch ends cleanly once such calls are skipped.
  std::function<bool(const Launch&)> has_clean_outline;
  // Traces some lanes through the machine code under test, as follow_lanes does. Empty where there is none.
  std::function<std::vector<solve::Trace>(const Launch&, const Visitors&, u64 most_steps)> follow_code;
  // What is left for dynamic LDS and __local pointers.
  u32 free_lds = 0;
  // Scales the steps that are spent. One is for the thousands of kernels of a project.
  unsigned effort = 1;
  // Whether a kernel whose work-items always race gets a launch with only one.
  bool may_run_alone = false;
};

struct InferredLaunch {
  Launch launch;
  // False where the reference could not follow it, so that it may have undefined behaviour.
  bool is_checked = true;
};

struct Inference {
  // The most telling first.
  std::vector<InferredLaunch> launches;
  // What stopped the first launch that failed, or that the reference could not follow.
  std::string obstacle;
  // The hints that may help, if these launches decide nothing.
  std::string advice;
  // Which hint was of no use, or nothing.
  std::string idle_hint;
};

// Seeks launches that are free of undefined behaviour and reach all of the kernel. The same input gives the
// same launches.
Inference infer_launches(const ReferenceModule& module, const std::string& kernel, const Profile& profile,
                         const SearchSettings& settings);

// With no IR to run: a few modest launches, on long buffers.
Inference guess_launches(const Profile& profile, const SearchSettings& settings);

}  // namespace lanediff
