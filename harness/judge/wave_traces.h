#pragma once

// What lets a reader follow a finding's wave: how its run went, and the steps around it.

#include "judge/checked_run.h"
#include "result/result.h"

namespace lanediff {

// All that sets one run of a launch apart from another.
struct RunConditions {
  RunConditions(const CheckedRun& subject, const Disturbance& disturbance);
  RunConditions(const RunConditions&) = delete;
  RunConditions& operator=(const RunConditions&) = delete;

  // Such as "with the waves in reverse". Empty for the first run.
  std::string description() const;

  SourceBounds source;
  // Those of `options` point here.
  std::vector<Reordering> reorderings;
  RunOptions options;
};

// Says that the finding's wave is of the subject's run with this disturbance.
void note_conditions(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance);

// Gives the first few of the subject's findings their wave traces, and their own instructions their values.
void add_wave_traces(std::span<Finding> findings, const CheckedRun& subject);

// The finding that a reader should follow first: one of the last build. Null if none has a wave.
const Finding* finding_to_trace(const Result& result);
// Gives a failure the trace of that finding, and lets go of the others.
void keep_wave_trace(Result& result);

}  // namespace lanediff
