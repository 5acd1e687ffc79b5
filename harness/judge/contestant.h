#pragma once

#include <algorithm>

#include "judge/examine.h"

namespace lanediff {

// One side of a judgement.
struct Contestant {
  Side side = Side::Only;
  // Null where its compiler crashed.
  std::shared_ptr<const Subject> subject;
  Evidence evidence;

  bool finished() const { return subject && subject->run().finished(); }
  bool stopped_by(Stop::Kind kind) const { return subject && subject->run().stop.kind == kind; }
  bool has(const std::string& signature) const {
    return std::ranges::any_of(evidence.findings,
                               [&](const Finding& finding) { return finding.signature() == signature; });
  }
};

}  // namespace lanediff
