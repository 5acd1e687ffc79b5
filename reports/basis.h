#pragma once

// What results rest on, in the words that every format uses.

#include "result/result.h"

namespace lanediff {

// Such as "llc-19 -> llc-22".
std::string builds_text(const Result& result);
// Such as "97% ran in 3 launches, 100% compared". Empty where nothing ran.
std::string basis_text(const Result& result);
// For two results or more: sentences on the median and the least of both shares, and on what was scanned or
// left to the checkers.
std::vector<std::string> basis_summary(std::span<const Result> results);

}  // namespace lanediff
