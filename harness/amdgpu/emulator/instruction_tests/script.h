#pragma once

#include <functional>

#include "emulator/instruction_tests/bench.h"
#include "emulator/instruction_tests/tested_opcodes.h"

namespace lanediff::oracle {

// A snippet, the state that it starts from, and what it must do to that state.
struct Script {
  using Change = std::function<void(State&)>;

  std::string code;
  Change prepare;
  Change effect;
  // Of the platforms that assemble it.
  SubtargetPredicate only;
};

// Runs each script on all of `platforms` that assemble it. Each mnemonic must run somewhere, and so must each
// list of operands.
void expect_scripts(const std::vector<Script>& scripts, const Platforms& platforms = all_platforms());

// Has the scripts from `first` on run only where `predicate` holds.
void restrict_from(std::vector<Script>& scripts, size_t first, const SubtargetPredicate& predicate);

// For scripts that a test runs on all platforms.
TestedCode tested_by(std::vector<Script> (*scripts)());

// Why the emulator will not run `code` from that state. Empty if it does.
std::string refusal_of(const Platform& platform, const std::string& code, const Script::Change& prepare);

inline void nothing(State&) {}

inline Script::Change with_exec(u64 exec) {
  return [=](State& x) { x.set_pair(kExec, exec); };
}

}  // namespace lanediff::oracle
