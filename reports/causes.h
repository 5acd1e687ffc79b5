#pragma once

#include <span>
#include <string>

#include "result/result.h"

namespace lanediff {

// A line for each cause that several results share, the commonest first, with one of them as an example.
// Empty if there is none.
std::string shared_causes(std::span<const Result> results);

}  // namespace lanediff
