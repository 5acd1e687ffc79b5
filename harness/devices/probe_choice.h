#pragma once

#include <string>
#include <vector>

#include "case/target.h"

namespace lanediff {

// Assembly text for each instruction that gets a probe, with any registers as operands.
std::vector<std::string> instructions_to_probe(const Target& target);

}  // namespace lanediff
