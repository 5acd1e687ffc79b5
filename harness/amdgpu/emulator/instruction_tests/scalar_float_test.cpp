// RDNA4, sections 6.8 and 7.10: float instructions on SGPRs give what their vector kin give in one lane. They
// ignore EXEC, and clear the upper half of a 16-bit result.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "emulator/instruction_tests/tested_opcodes.h"
#include "emulator/instruction_tests/vector_form.h"

namespace lanediff::oracle {
namespace {

constexpr unsigned kResult = 16;

struct Trial {
  const VectorRule& rule;
  VectorForm form;
};

bool is_pseudo_scalar(const std::string& name) { return name.starts_with("v_s_"); }

// Every scalar name that a vector rule suggests, whether or not an opcode has it.
std::vector<std::string> scalar_names_of(const VectorRule& rule) {
  if (!rule.result.is_float() && !rule.sources[0].is_float()) return {};
  std::vector<std::string> names{'s' + rule.name.substr(1), "v_s" + rule.name.substr(1)};
  if (rule.name == "v_cvt_f32_f16") names.emplace_back("s_cvt_hi_f32_f16");
  return names;
}

void add_modifiers(VectorForm& form, Random& random) {
  SourceForm& source = form.sources[0];
  source.abs = source.file == 's' && random.one_in(2);
  source.neg[0] = source.file == 's' && random.one_in(2);
  form.clamp = random.one_in(3);
  form.output_power = static_cast<int>(random.below(4)) - 1;
}

std::string text_of(const std::string& name, const VectorRule& rule, const VectorForm& form) {
  std::string text = name + (rule.result.width == 0 ? "" : fmt::format(" s{},", kResult));
  for (size_t i = 0; i + rule.has(kAccumulates) < form.sources.size(); ++i) {
    const SourceForm& source = form.sources[i];
    text += fmt::format(" {0}{1}{2}{1},", source.neg[0] ? "-" : "", source.abs ? "|" : "",
                        source.file == 'c' ? source.constant.text : register_text('s', source.reg, 1));
  }
  text.pop_back();
  return text + (form.clamp ? " clamp" : "") +
         std::array{" div:2", "", " mul:2", " mul:4"}[form.output_power + 1];
}

// Variant 0 has registers wherever it can, and no modifiers.
Trial trial_of(const std::string& name, const VectorRule& rule, unsigned variant) {
  Random random(name + std::to_string(variant));
  VectorForm form{.result = kResult};
  for (unsigned i = 0; i < rule.sources.size(); ++i) form.sources.push_back({.file = 's', .reg = 4 + 2 * i});
  const auto set_constant = [&](size_t i, bool is_literal) {
    const std::vector<Constant> constants = constants_of(rule.sources[i]);
    form.sources[i].file = 'c';
    form.sources[i].constant = is_literal ? constants.back() : constants[random.below(constants.size() - 1)];
  };
  if (rule.has(kAccumulates)) form.sources.back().reg = kResult;
  if (rule.has(kLiteralSecond | kLiteralThird)) set_constant(rule.has(kLiteralSecond) ? 1 : 2, true);
  if (name == "s_cvt_hi_f32_f16") {
    form.sources[0].slices[0] = {16, 16};
  } else if (variant != 0 && variant < 4) {
    set_constant(variant == 3 && rule.sources.size() > 1 && !rule.has(kLiteralSecond) ? 1 : 0, variant == 2);
  }
  if (variant != 0 && is_pseudo_scalar(name)) add_modifiers(form, random);
  form.text = text_of(name, rule, form);
  return {rule, form};
}

std::vector<Trial> trials_on(const Platform& platform) {
  std::vector<Trial> trials;
  for (const VectorRule& rule : vector_rules(platform.family())) {
    for (const std::string& name : scalar_names_of(rule)) {
      for (unsigned variant = 0; platform.supports(name) && variant < (is_pseudo_scalar(name) ? 12 : 4);
           ++variant)
        trials.push_back(trial_of(name, rule, variant));
    }
  }
  return trials;
}

std::vector<std::string> snippets_on(const Platform& platform) {
  std::vector<std::string> snippets;
  for (const Trial& trial : trials_on(platform)) snippets.push_back(trial.form.text);
  return snippets;
}

State pointed_state(const Trial& trial, const Platform& platform, Random& random) {
  State state = State::junk(platform);
  state.s[kScc] = random.below(2);
  state.set_pair(kExec, pointed_exec(random));
  if (!random.one_in(4)) state.mode = random.below(1 << 10);
  for (size_t i = 0; i < trial.form.sources.size(); ++i) {
    const Kind& kind = trial.rule.sources[i];
    const u64 value = pointed_value(kind, random) | pointed_value(kind, random) << kind.width;
    state.s[trial.form.sources[i].reg] = i == 1 && random.one_in(6) ? state.s[4] : value;
  }
  return state;
}

State expected_of(const Trial& trial, const State& before, State actual) {
  State one_lane = before;
  one_lane.set_pair(kExec, 1);
  actual.v[kResult][0] = actual.s[kResult];
  one_lane = expected_after(trial.rule, trial.form, one_lane, actual);
  State expected = before;
  if (trial.rule.result.width == 0) {
    expected.s[kScc] = one_lane.s[kVcc];
  } else {
    expected.s[kResult] = one_lane.v[kResult][0];
  }
  return expected;
}

void expect_trial(Bench& bench, const Trial& trial, unsigned rounds) {
  Random random(trial.form.text);
  for (unsigned round = 0; round < rounds; ++round) {
    const State before = pointed_state(trial, bench.platform(), random);
    const State actual = bench.run(trial.form.text, before);
    ASSERT_EQ(difference(actual, expected_of(trial, before, actual)), "")
        << fmt::format("{} `{}` with MODE {:#x}, s4 {:#x}, s6 {:#x} and s16 {:#x}", bench.platform().name(),
                       trial.form.text, before.mode, before.s[4], before.s[6], before.s[kResult]);
  }
}

const TestedCode kTested(snippets_on);

TEST(Instructions, ScalarFloats) {
  for (const Platform& platform : platforms_where({.with = {Feature::SALUFloatInsts}})) {
    Bench bench(platform, snippets_on(platform));
    const std::vector<Trial> trials = trials_on(platform);
    EXPECT_GT(trials.size(), 200);
    for (const Trial& trial : trials) {
      const bool has_constant = std::ranges::count(trial.form.sources, 'c', &SourceForm::file) != 0;
      expect_trial(bench, trial, platform.lanes == 64 ? 2 : has_constant ? 30 : 200);
    }
  }
}

}  // namespace
}  // namespace lanediff::oracle
