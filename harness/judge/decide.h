#pragma once

// The one place where a verdict is reached, on every device. docs/results.md has the same rules as a table.

#include "judge/evidence.h"
#include "result/result.h"

namespace lanediff {

// What one launch says, the gravest last. The first two say nothing of the builds, so any other outweighs
// them.
enum class Gravity : u8 { NothingStored, SetAside, Pass, Fixed, Obstacle, Error, Differs, Wrong, Regressed };

struct LaunchDecision {
  Gravity gravity = Gravity::Pass;
  std::optional<Doubt> doubt;
};

LaunchDecision decide_launch(const LaunchEvidence& launch, Question question);

struct Decision {
  Verdict verdict = Verdict::Undecided;
  std::optional<Doubt> doubt;
  // The first of the gravest launches. The findings and notes are its own, AFTER's first.
  size_t launch = 0;
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  // As in Result.
  std::optional<double> compared;
};

Decision decide(const Evidence& evidence);

// `heading` with the decision on that evidence.
Result decided(Result heading, const Evidence& evidence);
// `heading` for what never came to be judged: an `error` for bad input, else `undecided`.
Result unjudged(Result heading, Doubt doubt);

}  // namespace lanediff
