#pragma once

#include <span>

#include "judge/contestant.h"
#include "reference/reference.h"

namespace lanediff {

struct ValueRules {
  bool uses_expected = true;
  // The source lets correct builds round differently.
  bool floats_may_vary = false;
  // The code comes from a language in which a correct program may store undefined bytes, such as padding.
  bool is_compiled = false;
  const ReferenceRun* reference = nullptr;
  // Gives the run of BEFORE's own IR, if that is other IR.
  std::function<std::optional<ReferenceRun>()> ask_reference_of_before;

  // The reference, if it gave outputs.
  const ReferenceRun* finished_reference() const {
    return reference != nullptr && reference->finished() ? reference : nullptr;
  }
};

struct ValueEvidence {
  // Buffers with no expected values and no word from the reference, in which BEFORE and AFTER differ.
  struct Disagreement {
    size_t buffer;
    Difference difference;
  };
  std::vector<Disagreement> disagreements;
  // Both miss the expected values, and AFTER also where BEFORE has them right.
  bool has_new_wrong_elements = false;
  // Why a difference says nothing, if there is such a one.
  std::optional<std::string> obstacle;
};

// Holds each side's outputs against the expected values or else the reference, which adds to its findings, or
// else against the other's.
ValueEvidence weigh_values(std::span<Contestant> sides, const Launch& launch, const ValueRules& rules);

// The mismatch for a disagreement, explained in the run of `blamed`.
Finding finding_of(const ValueEvidence::Disagreement& disagreement, const Contestant& blamed,
                   const Contestant& other, bool is_settled);

}  // namespace lanediff
