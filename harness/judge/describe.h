#pragma once

// Turns what runs showed into findings, with their explanations.

#include "judge/checked_run.h"

namespace lanediff {

// A buffer's content in the run to be explained, and what it is held against.
struct Contrast {
  size_t buffer = 0;
  const Difference& difference;
  const Bytes& found;
  const Bytes& other;
  // Such as "expected" and "found".
  std::string other_label = "expected";
  std::string found_label = "found";
};

Finding new_finding(const CheckedRun& subject, FindingKind kind, std::string rule, std::string message);

// Adds the first wrong element, the lanes, the store and its chain. Returns true if the chain reaches
// something that was never written. `fallback` is another build, whose store is shown where this one made
// none.
bool add_store_story(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance,
                     const Contrast& contrast, const CheckedRun* fallback = nullptr);

// The same for a run that did not finish.
bool add_stop_story(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance,
                    const Stop& stop);

// "the kernel ends", or how it failed to.
std::string outcome_of(const Run& run);

}  // namespace lanediff
