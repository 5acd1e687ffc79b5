#pragma once

#include <span>

#include "judge/contestant.h"
#include "result/result.h"

namespace lanediff {

// What a kernel prints is an output too. Takes back a `pass` if two builds print other messages, in any
// order.
void weigh_printed(Result& result, std::span<const Contestant> sides);

}  // namespace lanediff
