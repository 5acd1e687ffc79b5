#pragma once

#include "reference/machine/code.h"

namespace lanediff::reference {

// What the solver can know of an operation that has a rule.
struct OpMeaning {
  solve::Kind kind = solve::Kind::Opaque;
  std::optional<solve::Spot::Role> role;
  bool is_signed = false;
  // The input that is the spot's `b`.
  unsigned second = 1;
};

OpMeaning meaning_of(const Op& op);

}  // namespace lanediff::reference
