#pragma once

#include "nightly/config.h"
#include "nightly/history_file.h"

namespace lanediff {

// Those of the findings against the build under test, or else the verdict's name. None for a good result.
Signatures signatures_of(const Result& result);

// The entries on the list that are about this result's test, whatever its verdict.
std::vector<const KnownFailure*> entries_about(const Result& result, const std::vector<KnownFailure>& known);

// The signatures that none of these entries excuses. An entry that names no findings excuses `first_met`.
Signatures unexcused(Signatures signatures, const std::vector<const KnownFailure*>& entries,
                     const Signatures& first_met);

// For a shard, which has no history: the exit code of the faults and errors that the list does not excuse.
int exit_code_without_history(std::span<const Result> results, const std::vector<KnownFailure>& known);

}  // namespace lanediff
