#include "emulator/instruction_tests/script.h"

#include <gtest/gtest.h>

#include <map>

#include "support/error.h"

namespace lanediff::oracle {
namespace {

constexpr unsigned kRunsOfATwinsMnemonic = 4;

// The first word, and the rest.
std::array<std::string, 2> parts_of(const std::string& code) {
  const size_t end = std::min(code.find_first_of(" \n"), code.size());
  return {code.substr(0, end), code.substr(end)};
}

std::vector<std::string> snippets_of(const std::vector<Script>& scripts, const Platform& platform) {
  std::vector<std::string> snippets;
  for (const Script& script : scripts) {
    if (script.only.holds_for(*platform.subtarget)) snippets.push_back(script.code);
  }
  return snippets;
}

}  // namespace

void expect_scripts(const std::vector<Script>& scripts, const Platforms& platforms) {
  std::set<std::string> run;
  std::set<std::string> failed;
  std::map<std::pair<Family, unsigned>, std::set<const Script*>> run_in_family;
  for (const Platform& platform : platforms) {
    Bench bench(platform, snippets_of(scripts, platform));
    std::set<const Script*>& run_alike = run_in_family[{platform.family(), platform.lanes}];
    std::map<std::string, unsigned> repeats;
    for (const Script& script : scripts) {
      if (!script.only.holds_for(*platform.subtarget) || !bench.has(script.code) ||
          failed.contains(script.code))
        continue;
      const std::array<std::string, 2> parts = parts_of(script.code);
      const bool is_repeat = !run_alike.insert(&script).second && platform.is_near_twin();
      if (is_repeat && ++repeats[parts[0]] > kRunsOfATwinsMnemonic) continue;
      run.insert(parts.begin(), parts.end());
      State before = State::junk_with_memory(platform);
      script.prepare(before);
      State expected = before;
      script.effect(expected);
      if (!bench.expect(script.code, before, expected)) failed.insert(script.code);
    }
  }
  for (const Script& script : scripts) {
    for (const std::string& part : parts_of(script.code))
      EXPECT_FALSE(run.insert(part).second) << "no platform assembles " << script.code;
  }
}

void restrict_from(std::vector<Script>& scripts, size_t first, const SubtargetPredicate& predicate) {
  for (size_t i = first; i < scripts.size(); ++i) scripts[i].only = predicate;
}

TestedCode tested_by(std::vector<Script> (*scripts)()) {
  return TestedCode([scripts, all = std::vector<Script>()](const Platform& platform) mutable {
    if (all.empty()) all = scripts();
    return snippets_of(all, platform);
  });
}

std::string refusal_of(const Platform& platform, const std::string& code, const Script::Change& prepare) {
  State state = State::junk_with_memory(platform);
  prepare(state);
  try {
    Bench(platform, {code}).run(code, state);
  } catch (const Unsupported& obstacle) {
    return obstacle.what();
  }
  return "";
}

}  // namespace lanediff::oracle
