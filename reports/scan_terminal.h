#pragma once

#include <span>
#include <string>

#include "result/result.h"

namespace lanediff {

// A scan's results, by rule and kernel family. Of many, only a few for each rule are shown in full.
std::string terminal_scan_report(std::span<const Result> results, bool in_colour);

}  // namespace lanediff
