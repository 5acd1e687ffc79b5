#pragma once

// What is the same on every device: from the weighed evidence to the verdict.

#include <span>

#include "case/launch.h"
#include "result/result.h"

namespace lanediff {

struct Decision {
  Verdict verdict;
  std::optional<std::string> reason;
};

// How AFTER stands beside BEFORE.
struct Standing {
  std::span<const Finding> faults;
  bool before_is_wrong = false;
  // What keeps each side from being cleared.
  std::optional<std::string> obstacle_before;
  std::optional<std::string> obstacle_after;
  // Why BEFORE did not run to its end, if it did not.
  std::optional<std::string> before_cut_short;

  bool has_new_fault = false;
  bool has_new_wrong_elements = false;
  // A correct compiler could make each of AFTER's faults of a faulty kernel.
  bool may_all_be_the_kernels = false;
  // The builds differ where nothing says what is right.
  bool has_disagreements = false;
  bool before_explains_disagreements = false;
};

Decision decide_between(const Standing& standing);

// Names the side, if there are two.
std::string obstacle_of(Side side, const std::string& obstacle);

// Whether the case says what the kernel must give: in that buffer, or with no name in any.
bool is_expected(const Launch& launch, const std::string& buffer = {});
double tolerance_of(const Buffer& buffer, bool floats_may_vary);

std::string depends_on_scheduling(const Buffer& buffer);
std::string depends_on_environment(const Buffer& buffer);

}  // namespace lanediff
