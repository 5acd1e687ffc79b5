#pragma once

#include <functional>

#include "emulator/instruction_tests/bench.h"

namespace lanediff::oracle {

// A snippet, the state that it starts from, and what it must do to that state.
struct Script {
  using Change = std::function<void(State&)>;

  std::string code;
  Change prepare;
  Change effect;
};

// Runs each script on all of `targets` that assemble it. There must be one, and each target must run every
// opcode that it has among them.
void expect_scripts(const std::vector<Script>& scripts,
                    const std::vector<std::string>& targets = all_targets());

// The mnemonic that each script starts with.
std::vector<std::string> first_mnemonics(const std::vector<Script>& scripts);

inline void nothing(State&) {}

}  // namespace lanediff::oracle
