#include "emulator/instruction_tests/platform.h"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "isa/decoder.h"
#include "isa/opcode_survey.h"
#include "support/files.h"
#include "support/process.h"

namespace lanediff::oracle {
namespace {

constexpr const char* kSource = "/snippets.s:";

// What the assembler prints: errors alone, or the code as well.
std::istringstream assembled(const Platform& platform, const std::vector<std::string>& snippets,
                             const std::string& file_type) {
  std::string source;
  for (const std::string& snippet : snippets) source += snippet + '\n';
  const TemporaryFolder folder;
  return std::istringstream(run_process({{"llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=" + file_type,
                                          platform.assembler_flag(), "-mcpu=" + platform.target.processor,
                                          folder.write("snippets.s", source)}})
                                .output);
}

}  // namespace

std::string Platform::name() const { return target.id() + (is_rdna() ? fmt::format("_wave{}", lanes) : ""); }

bool Platform::is_near_twin() const {
  return subtarget->generation == Generation::Rdna1 || subtarget->generation == Generation::Rdna35;
}

std::string Platform::wave_flag() const { return fmt::format("-mattr=+wavefrontsize{}", lanes); }

std::string Platform::assembler_flag() const {
  return wave_flag() + (has(Feature::GFX11Insts) ? ",+real-true16" : "");
}

bool Platform::supports(const std::string& mnemonic) const {
  static std::map<const Subtarget*, std::set<std::string>> known;
  const auto [names, is_new] = known.try_emplace(subtarget);
  if (is_new) {
    for (const SurveyedOpcode& opcode : survey_opcodes(target)) {
      if (opcode.support != SurveyedOpcode::Support::Unsupported) names->second.insert(opcode.name);
    }
  }
  return names->second.contains(mnemonic);
}

std::vector<std::string> Platform::accepted(const std::vector<std::string>& snippets) const {
  if (snippets.empty()) return {};
  std::set<std::string> kept(snippets.begin(), snippets.end());
  std::vector<std::string> snippet_of_line{""};
  for (const std::string& snippet : kept)
    snippet_of_line.insert(snippet_of_line.end(), std::ranges::count(snippet, '\n') + 1, snippet);
  std::istringstream output = assembled(*this, {kept.begin(), kept.end()}, "null");
  for (std::string line; std::getline(output, line);) {
    if (const size_t at = line.find(kSource); at != std::string::npos)
      kept.erase(snippet_of_line.at(std::stoul(line.substr(at + std::strlen(kSource)))));
  }
  return {kept.begin(), kept.end()};
}

std::set<std::string> Platform::mnemonics_in(const std::vector<std::string>& snippets) const {
  std::vector<std::string> firsts = accepted(snippets);
  for (std::string& code : firsts) code = code.substr(0, code.find('\n'));
  std::set<std::string> names;
  std::istringstream output = assembled(*this, firsts, "asm");
  for (std::string word; output >> word;) names.emplace(mnemonic_of(word));
  return names;
}

const Platforms& all_platforms() {
  static const Platforms platforms{
      "gfx900",        "gfx906",        "gfx908",        "gfx90a",        "gfx942",        "gfx950",
      "gfx803",        {"gfx1030", 32}, {"gfx1030", 64}, {"gfx1012", 32}, {"gfx1012", 64}, {"gfx1100", 32},
      {"gfx1100", 64}, {"gfx1151", 32}, {"gfx1151", 64}, {"gfx1201", 32}, {"gfx1201", 64}};
  return platforms;
}

Platforms platforms_where(const SubtargetPredicate& predicate) {
  Platforms platforms = all_platforms();
  std::erase_if(platforms,
                [&](const Platform& platform) { return !predicate.holds_for(*platform.subtarget); });
  return platforms;
}

}  // namespace lanediff::oracle
