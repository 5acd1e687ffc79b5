#include "emulator/instruction_tests/tested_opcodes.h"

#include <fnmatch.h>

#include <algorithm>

namespace lanediff {
namespace {

std::vector<std::string>& all_patterns() {
  static std::vector<std::string> patterns;
  return patterns;
}

}  // namespace

TestedOpcodes::TestedOpcodes(std::vector<std::string> patterns) {
  std::ranges::move(patterns, std::back_inserter(all_patterns()));
}

bool TestedOpcodes::include(const std::string& name) {
  return std::ranges::any_of(all_patterns(), [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

}  // namespace lanediff
