#include "emulator/instruction_tests/vector_rules.h"

#include <map>
#include <stdexcept>
#include <utility>

namespace lanediff::oracle {
namespace {

std::string filled(std::string_view pattern, std::string_view suffix) {
  std::string text;
  for (const char& letter : pattern) text += letter == '#' ? suffix : std::string_view(&letter, 1);
  return text;
}

}  // namespace

VectorRule::VectorRule(std::string mnemonic, const std::string& kinds, std::function<Wide(Lane&)> function,
                       u32 quirk_bits)
    : name(std::move(mnemonic)), sources(kinds_of(kinds)), compute(std::move(function)), quirks(quirk_bits) {
  result = sources.front();
  sources.erase(sources.begin());
}

void VectorRules::add(std::string_view suffix, std::string_view name, std::string_view kinds,
                      std::function<Wide(Lane&)> function, u32 quirks) {
  emplace_back(filled(name, suffix), filled(kinds, suffix), std::move(function), quirks);
}

void VectorRules::like(const std::string& name, const std::string& earlier, u32 quirks) {
  VectorRule rule = named(earlier);
  rule.name = name;
  rule.quirks = quirks;
  push_back(std::move(rule));
}

const VectorRule& VectorRules::named(const std::string& name) const {
  for (const VectorRule& rule : *this) {
    if (rule.name == name) return rule;
  }
  throw std::logic_error("no rule for " + name);
}

VectorRule& VectorRules::named(const std::string& name) {
  return const_cast<VectorRule&>(std::as_const(*this).named(name));
}

const VectorRules& vector_rules(Family family) {
  static std::map<Family, VectorRules> known;
  VectorRules& rules = known[family];
  if (!rules.empty()) return rules;
  add_integer_rules(rules);
  add_float_rules(rules);
  add_conversion_rules(rules);
  add_division_rules(rules);
  add_compare_rules(rules);
  add_packed_rules(rules);
  if (family == Family::Gfx8) add_gcn3_rules(rules);
  if (family >= Family::Gfx10) add_rdna_rules(rules, family);
  if (family >= Family::Gfx12) add_rdna4_rules(rules);
  return rules;
}

}  // namespace lanediff::oracle
