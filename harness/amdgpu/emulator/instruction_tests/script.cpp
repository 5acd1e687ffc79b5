#include "emulator/instruction_tests/script.h"

#include <gtest/gtest.h>

#include <map>

#include "support/error.h"

namespace lanediff::oracle {
namespace {

// The first word, and the rest.
std::array<std::string, 2> parts_of(const std::string& code) {
  const size_t end = std::min(code.find_first_of(" \n"), code.size());
  return {code.substr(0, end), code.substr(end)};
}

// A near twin repeats only a few scripts of each mnemonic that its family has run.
std::vector<const Script*> chosen_for(const Platform& platform, const std::vector<Script>& scripts,
                                      const std::set<const Script*>& run_alike) {
  const unsigned most_repeats = platform.is_twins_second_size() ? 0 : 4;
  std::map<std::string, unsigned> repeats;
  std::vector<const Script*> chosen;
  for (const Script& script : scripts) {
    const bool is_repeat = platform.is_near_twin() && run_alike.contains(&script);
    if (script.only.holds_for(*platform.subtarget) &&
        (!is_repeat || ++repeats[parts_of(script.code)[0]] <= most_repeats))
      chosen.push_back(&script);
  }
  return chosen;
}

std::vector<std::string> snippets_of(const std::vector<const Script*>& scripts) {
  std::vector<std::string> snippets;
  snippets.reserve(scripts.size());
  for (const Script* script : scripts) snippets.push_back(script->code);
  return snippets;
}

}  // namespace

void expect_scripts(const std::vector<Script>& scripts, const Platforms& platforms) {
  std::set<std::string> run;
  std::set<std::string> failed;
  std::map<std::pair<Family, unsigned>, std::set<const Script*>> run_in_family;
  for (const Platform& platform : platforms) {
    std::set<const Script*>& run_alike = run_in_family[{platform.family(), platform.lanes}];
    const std::vector<const Script*> chosen = chosen_for(platform, scripts, run_alike);
    Bench bench(platform, snippets_of(chosen));
    for (const Script* script : chosen) {
      if (!bench.has(script->code) || failed.contains(script->code)) continue;
      run_alike.insert(script);
      const std::array<std::string, 2> parts = parts_of(script->code);
      run.insert(parts.begin(), parts.end());
      State before = State::junk_with_memory(platform);
      script->prepare(before);
      State expected = before;
      script->effect(expected);
      if (!bench.expect(script->code, before, expected)) failed.insert(script->code);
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
    return snippets_of(chosen_for(platform, all, {}));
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
