#pragma once

#include "nightly/config.h"
#include "nightly/history_file.h"

namespace lanediff {

// Those of the findings against the build under test, or else the verdict's name. None for a good result.
Signatures signatures_of(const Result& result);

// The entries on the list that are about this result's test, whatever its verdict. No pattern covers
// a job that did not run, as for want of its compiler.
std::vector<const KnownFailure*> entries_about(const Result& result, const NightlyConfig& config);

// `excuse` after tonight. An entry that is new to the test takes in the fault that its writer saw, which is
// the last night's, or else tonight's. One that has met the test, even passing, takes in nothing more.
Excuse renewed(Excuse excuse, const std::vector<const KnownFailure*>& entries, const TestState& last,
               const TestState& tonight);

// The signatures that none of these entries excuses. An entry that names no findings excuses `first_met`.
Signatures unexcused(Signatures signatures, const std::vector<const KnownFailure*>& entries,
                     const Signatures& first_met);

Extents extents_of(const Result& result);

// Those of tonight's excused signatures that are larger than their limits. An entry that is new to a
// signature sets its limit to what its writer saw, and a limit follows an exact count down.
Signatures outgrown(const Result& result, const Signatures& open,
                    const std::vector<const KnownFailure*>& entries, const TestState& last,
                    TestState& tonight);

// For a shard, which has no history: the exit code of the faults and errors that the list does not excuse.
int exit_code_without_history(std::span<const Result> results, const NightlyConfig& config);

}  // namespace lanediff
