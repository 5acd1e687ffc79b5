#pragma once

#include "judge/witness.h"

namespace lanediff {

// All that one build shows by itself, but for its values: how its run ended, and what the checkers prove.
Evidence examine(const Subject& subject, bool is_xnack_on);

// The finding for a run that stopped early.
Finding finding_of_stop(const Subject& subject, FindingKind kind, std::string rule, std::string message);

// Whether the build has this fault too, once it is let past those that stop it sooner.
bool also_faults(const Subject& subject, const OutOfBounds& fault);

}  // namespace lanediff
