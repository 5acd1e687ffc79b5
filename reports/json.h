#pragma once

#include <span>
#include <string>

#include "result/result.h"

namespace lanediff {

// docs/results.md describes the format.
std::string json_report(std::span<const Result> results);

}  // namespace lanediff
