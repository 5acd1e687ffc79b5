#pragma once

#include <span>
#include <string>

#include "result/result.h"

namespace lanediff {

// One line for a pass; for anything else, a diagnostic and a blank line.
std::string terminal_report(const Result& result, bool in_colour);

// Such as "12 results: 9 pass, 3 regressed".
std::string verdict_counts(std::span<const Result> results);
// The causes that several results share, what the results rest on, then those counts.
std::string terminal_summary(std::span<const Result> results);

// Users' and compilers' text, without the control characters that a terminal would act on.
std::string printable(std::string_view text);

// Such as +0x1c, or helper+0x1c outside the kernel.
std::string place_of(const Location& location);

}  // namespace lanediff
