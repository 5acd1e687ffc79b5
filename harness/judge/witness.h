#pragma once

// A checker's suspicion becomes a finding only when a disturbed rerun ends differently.

#include "judge/subject.h"

namespace lanediff {

// How a rerun differs from the first run.
struct Change {
  Run rerun;
  // One of the two faults or hangs, and the other does not, or not in the same way.
  bool ends_differently = false;
  // For each buffer, where both runs finished. Another order may round floats otherwise, which is no change.
  std::vector<Difference> buffers;
  // Set where the rerun can say nothing, because the emulator gave up on it.
  std::optional<std::string> obstacle;

  bool alters_outputs() const;
  explicit operator bool() const { return ends_differently || alters_outputs(); }
};

Change change_under(const Subject& subject, const Disturbance& disturbance);

// What is known about one build so far.
struct Evidence {
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  // Why it cannot be cleared, if it cannot.
  std::optional<std::string> obstacle;
  // For each buffer that has any, the elements that junk or a race decides.
  std::map<size_t, Difference> unstable;
};

// Reruns with other junk in all unwritten state.
void witness_unwritten_state(const Subject& subject, const Alarm& suspicion, Evidence& evidence);
// Reruns with the waves in other orders.
void witness_race(const Subject& subject, const Alarm& suspicion, Evidence& evidence);
// Reruns with the clause restarted. What it proves is a finding only where XNACK is certainly on.
void witness_restart(const Subject& subject, const Alarm& suspicion, bool is_xnack_on, Evidence& evidence);

}  // namespace lanediff
