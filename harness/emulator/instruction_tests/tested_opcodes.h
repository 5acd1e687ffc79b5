#pragma once

#include <string>
#include <vector>

namespace lanediff {

// Names the opcodes that a file's tests execute and judge by something other than their rows. One test fails
// for every supported opcode that no file names. At namespace scope, in any test of the emulator:
//
//   const TestedOpcodes kTested({"v_swap_b32", "v_mfma_*"});
//
// Where the tests come from a table, take the names from it, so that a new opcode cannot hide behind a `*`.
class TestedOpcodes {
 public:
  explicit TestedOpcodes(std::vector<std::string> patterns);
  explicit TestedOpcodes(std::initializer_list<const char*> patterns)
      : TestedOpcodes(std::vector<std::string>(patterns.begin(), patterns.end())) {}

  static bool include(const std::string& name);
};

template <class Rules>
std::vector<std::string> names_of(const Rules& rules) {
  std::vector<std::string> names;
  names.reserve(rules.size());
  for (const auto& rule : rules) names.push_back(rule.name);
  return names;
}

}  // namespace lanediff
