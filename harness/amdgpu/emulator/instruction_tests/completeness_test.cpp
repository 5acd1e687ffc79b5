#include <gtest/gtest.h>

#include "emulator/instruction_tests/tested_opcodes.h"
#include "isa/opcode_survey.h"

namespace lanediff::oracle {
namespace {

// A processor that the tests leave out has all of its family to stand for it.
std::set<std::string> tested_on(const Subtarget& subtarget, unsigned lanes) {
  static std::map<std::string, std::set<std::string>> known;
  const Platforms& all = all_platforms();
  const bool has_own = std::ranges::count(all, &subtarget, &Platform::subtarget) != 0;
  std::set<std::string> names;
  for (const Platform& platform : all) {
    if (platform.lanes != lanes ||
        (has_own ? platform.subtarget != &subtarget : platform.family() != subtarget.family))
      continue;
    const auto [own, is_new] = known.try_emplace(platform.name());
    if (is_new) own->second = TestedCode::mnemonics_on(platform);
    names.insert(own->second.begin(), own->second.end());
  }
  return names;
}

TEST(Instructions, EverySupportedOpcodeHasATest) {
  for (const Subtarget& subtarget : emulated_subtargets()) {
    const std::vector<SurveyedOpcode> survey = survey_opcodes({std::string(subtarget.name)});
    for (unsigned lanes = subtarget.wave_size(); lanes <= 64; lanes *= 2) {
      const std::set<std::string> tested = tested_on(subtarget, lanes);
      std::string untested;
      for (const auto& [name, support, is_compute, example] : survey) {
        const bool exists = lanes == 32 || !name.starts_with("v_dual_");
        const bool is_tested =
            tested.contains(name) || (subtarget.family == Family::Gfx9 && TestedOpcodes::include(name));
        if (exists && support != SurveyedOpcode::Support::Unsupported && !is_tested) untested += name + ' ';
      }
      EXPECT_EQ(untested, "") << subtarget.name << " in waves of " << lanes << "; see tested_opcodes.h";
    }
  }
}

}  // namespace
}  // namespace lanediff::oracle
