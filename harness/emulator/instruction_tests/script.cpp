#include "emulator/instruction_tests/script.h"

#include <gtest/gtest.h>

#include <set>

#include "isa/decoder.h"

namespace lanediff::oracle {

namespace {

std::string first_mnemonic(const Script& script) {
  return std::string(mnemonic_of(script.code.substr(0, script.code.find('\n'))));
}

}  // namespace

void expect_scripts(const std::vector<Script>& scripts, const std::vector<std::string>& targets) {
  std::vector<std::string> snippets;
  snippets.reserve(scripts.size());
  for (const Script& script : scripts) snippets.push_back(script.code);
  std::set<std::string> never_run(snippets.begin(), snippets.end());
  std::set<std::string> failed;
  for (const std::string& target : targets) {
    Bench bench(target, snippets);
    std::set<std::string> unrun_opcodes;
    for (const std::string& name : first_mnemonics(scripts)) {
      if (supports(target, name)) unrun_opcodes.insert(name);
    }
    for (const Script& script : scripts) {
      if (!bench.has(script.code)) continue;
      never_run.erase(script.code);
      unrun_opcodes.erase(first_mnemonic(script));
      if (failed.contains(script.code)) continue;
      State before = State::junk_with_memory(target);
      script.prepare(before);
      State expected = before;
      script.effect(expected);
      if (!bench.expect(script.code, before, expected)) failed.insert(script.code);
    }
    for (const std::string& name : unrun_opcodes)
      ADD_FAILURE() << target << " assembles no script for " << name;
  }
  for (const std::string& code : never_run) ADD_FAILURE() << "no target assembles " << code;
}

std::vector<std::string> first_mnemonics(const std::vector<Script>& scripts) {
  std::set<std::string> names;
  for (const Script& script : scripts) names.insert(first_mnemonic(script));
  return {names.begin(), names.end()};
}

}  // namespace lanediff::oracle
