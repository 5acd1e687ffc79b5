#include <fmt/core.h>
#include <gtest/gtest.h>

#include <optional>

#include "emulator/instruction_tests/scalar_rules.h"
#include "emulator/instruction_tests/tested_opcodes.h"

namespace lanediff::oracle {
namespace {

const TestedOpcodes kTested(names_of(scalar_rules()));

struct Form {
  const ScalarRule& rule;
  std::vector<Kind> kinds;
  unsigned result = 12;
  // Source n is in s4 or s6, unless it is a constant.
  std::optional<Constant> constants[2];

  std::string text() const {
    std::string text = rule.name;
    for (unsigned i = 0; i < kinds.size(); ++i) {
      if (kinds[i].width == 0) continue;
      text += text == rule.name ? " " : ", ";
      const bool is_constant = i > 0 && constants[i - 1];
      text += is_constant ? constants[i - 1]->text
                          : register_text('s', i == 0 ? result : 2 + 2 * i, kinds[i].dwords());
    }
    return text;
  }
};

// The first form has registers wherever it can.
std::vector<Form> forms_of(const ScalarRule& rule) {
  const Form plain{rule, kinds_of(rule.kinds)};
  const size_t count = plain.kinds.size() - 1;
  std::vector<Form> forms;
  if (plain.kinds.back().width == 16) {
    for (const u64 edge : edges_of(plain.kinds.back())) {
      forms.emplace_back(plain).constants[count - 1] = Constant{fmt::format("{:#x}", edge), edge};
    }
    return forms;
  }
  forms.push_back(plain);
  forms.emplace_back(plain).result = 4;
  for (size_t i = 0; i < count; ++i) {
    for (const Constant& constant : constants_of(plain.kinds[i + 1]))
      forms.emplace_back(plain).constants[i] = constant;
  }
  return forms;
}

State expected_after(const Form& form, State state) {
  const auto source = [&](size_t i) -> Wide {
    if (i + 1 >= form.kinds.size()) return 0;
    return form.kinds[i + 1].wrapped(form.constants[i] ? form.constants[i]->value : state.pair(4 + 2 * i));
  };
  const Kind& kind = form.kinds[0];
  ScalarInputs x{source(0), source(1), kind.wrapped(state.pair(form.result)), state.s[kScc] != 0,
                 state.pair(kExec)};
  const Wide result = kind.wrapped(form.rule.compute(x));
  for (unsigned i = 0; i < kind.dwords(); ++i) state.s[form.result + i] = result >> 32 * i;
  state.s[kScc] = form.rule.scc_is_nonzero ? result != 0 : x.scc;
  state.set_pair(kExec, x.exec);
  return state;
}

State pointed_state(const Form& form, Random& random) {
  State state = State::junk();
  state.s[kScc] = random.below(2);
  state.set_pair(kExec, pointed_exec(random));
  for (size_t i = 0; i < form.kinds.size(); ++i) {
    if (form.kinds[i].width == 0) continue;
    const u64 value = i == 2 && random.one_in(6) ? state.pair(4) : pointed_value(form.kinds[i], random);
    std::memcpy(&state.s[i == 0 ? form.result : 2 + 2 * i], &value, 4 * form.kinds[i].dwords());
  }
  if (form.constants[1] && random.one_in(3))
    state.set_pair(4, form.kinds[2].wrapped(form.constants[1]->value));
  return state;
}

TEST(Instructions, ScalarAlu) {
  for (const std::string& target : all_targets()) {
    const bool is_thorough = target == "gfx900";
    std::vector<Form> forms;
    std::vector<std::string> snippets;
    for (const ScalarRule& rule : scalar_rules()) {
      for (const Form& form : forms_of(rule)) {
        forms.push_back(form);
        snippets.push_back(form.text());
        if (!is_thorough) break;
      }
    }
    Bench bench(target, snippets);
    for (size_t i = 0; i < forms.size(); ++i) {
      const bool is_first = i == 0 || &forms[i].rule != &forms[i - 1].rule;
      Random random(snippets[i]);
      for (unsigned round = 0; round < (is_thorough && is_first ? 600 : 6); ++round) {
        const State before = pointed_state(forms[i], random);
        if (bench.expect(snippets[i], before, expected_after(forms[i], before))) continue;
        ADD_FAILURE() << fmt::format("s[4:5] was {:#x} and s[6:7] {:#x}", before.pair(4), before.pair(6));
        break;
      }
    }
  }
}

}  // namespace
}  // namespace lanediff::oracle
