#pragma once

#include <functional>

#include "solve/edges.h"

namespace lanediff::solve {

// How far a goal is from holding, given the values of its two terms. 0 if it holds.
__int128 distance_from(const Goal& goal, const Formula& formula, u64 term, u64 other);

// Seeks a value of one variable that reaches a goal, by computing alone. That finds what is linear,
// monotonic, or settled from the lowest bit up, which is most of real code and all of it that has floats.
// `cone` is the goal's. Each value found is offered until one `is_accepted`. Adds the terms that it computes
// to `work`.
bool search_line(const Formula& formula, std::span<const TermId> cone, const Goal& goal, TermId variable,
                 const std::function<bool(u64)>& is_accepted, u64& work);

}  // namespace lanediff::solve
