#pragma once

#include "solve/trace.h"

namespace lanediff::solve {

// `term` is to be `other` plus `offset`. Between floats, the offset counts last places.
struct Goal {
  TermId term = 0;
  TermId other = 0;
  i64 offset = 0;
  bool is_signed = false;
  // How many of the path's conditions must go on holding.
  size_t conditions = 0;
  // Whether it is worth Z3's time if no simpler search reaches it.
  bool is_essential = false;
  // Other conditions, and the values at which they let a comparison's result through, as `b` does in
  // `a && b`.
  std::vector<std::pair<TermId, u64>> gates;
};

// The inputs of an operation on which compilers go wrong, the likeliest first. Each run of an operation gives
// as many as any other.
std::vector<Goal> edges_of(const Spot& spot, Formula& formula);

}  // namespace lanediff::solve
