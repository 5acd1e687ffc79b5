#pragma once

#include "judge/compiled_case.h"
#include "judge/evidence.h"
#include "judge/executor.h"
#include "judge/variables.h"

namespace lanediff {

struct LaunchRequest {
  const Launch& launch;
  Origin origin = Origin::Given;
  // The search ran some IR of the kernel on it, and met no undefined behaviour.
  bool is_scouted = false;
  unsigned threads = 1;
  // If not, lavapipe runs a shader only where the reference cannot.
  bool wants_second_opinion = true;
};

// The evidence of one launch, and what a report and the coverage need of it.
struct Gathered {
  LaunchEvidence evidence;
  std::optional<ReferenceReport> reference;
  std::vector<Detail> details;
  // For each build, as Program::executed gives them. Empty where the device hides its code.
  std::vector<std::vector<u64>> executed;
  std::vector<u32> ir_blocks;
};

Question question_of(const JudgeSettings& settings);

// Runs every build and the reference on a launch. `kernel` is a name as find_kernel takes it. Throws
// InputError and Unsupported. `variables` are outputs too, whether or not the launch lists them.
Gathered gather(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                const LaunchRequest& request, const Variables& variables);

// What an execution shows by itself.
BuildEvidence evidence_of(const Execution& execution);

}  // namespace lanediff
