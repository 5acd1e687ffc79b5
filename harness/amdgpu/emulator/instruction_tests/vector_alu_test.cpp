#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "emulator/instruction_tests/tested_opcodes.h"
#include "emulator/instruction_tests/vector_form.h"
#include "support/error.h"

namespace lanediff::oracle {
namespace {

using Values = std::array<u64, 3>;

// Operands often matter by how they relate: equal, neighbours, opposite, or cancelling a product.
Values related_values(const VectorRule& rule, Random& random) {
  Values values{};
  const std::vector<Kind>& kinds = rule.sources;
  for (size_t i = 0; i < kinds.size(); ++i) {
    values[i] = pointed_value(kinds[i], random);
    if (i == 0 || kinds[i].width != kinds[0].width || kinds[i].width > 64 || !random.one_in(4)) continue;
    const u64 sign = u64{1} << (kinds[i].width - 1);
    values[i] = (values[random.below(i)] + random.below(3) - 1) ^ (random.one_in(3) ? sign : 0);
    if (i == 2 && kinds[i].is_float() && random.one_in(2))
      values[i] = kinds[i].format.multiply(values[0], values[1]) ^ sign;
  }
  return values;
}

void set_sources(State& state, const VectorRule& rule, const VectorForm& form, unsigned lane, Values values,
                 Random& random) {
  if (rule.has(kRepeatsSource)) values[0] = values[1 + random.below(2)];
  for (size_t i = 0; i < form.sources.size(); ++i) {
    const SourceForm& source = form.sources[i];
    const Kind& kind = rule.sources[i];
    if (source.is_half) values[i] = pointed_value({Kind::Class::Float, 16, kHalf}, random);
    const unsigned width = source.is_half ? 16 : std::min(kind.width, 64U);
    const bool has_other_half = width == 16 || rule.has(kPacked);
    const u64 other = has_other_half ? pointed_value(kind, random) & low_bits(width) : 0;
    const u64 own = values[i] & low_bits(width);
    const u64 bits = !has_other_half                 ? own
                     : source.slices[0].low == width ? own << width | other
                                                     : other << width | own;
    if (source.file == 's') state.set_pair(source.reg, bits);
    if (source.file == 'v') state.set_vector(source.reg, lane, 2, bits);
  }
}

u32 random_mode(const VectorRule& rule, Random& random) {
  const u32 mode = random.below(1 << 10);
  if (random.one_in(2)) return mode & ~(mode::kRoundF32 | mode::kRoundOther);
  // The manuals do not say which field rounds the f32 step of a mixed instruction with an f16 result.
  return rule.has(kMixed) ? (mode & ~mode::kRoundOther) | (mode & mode::kRoundF32) << 2 : mode;
}

// Reports the first lane that is wrong, with its operands.
bool agrees(Bench& bench, const VectorRule& rule, const VectorForm& form, const State& before) {
  std::string problem;
  try {
    const State actual = bench.run(form.text, before);
    const State expected = expected_after(rule, form, before, actual);
    problem = difference(actual, expected);
    if (problem.empty()) return true;
    const u64 wrong_flags = actual.pair(form.flag_out) ^ expected.pair(form.flag_out);
    unsigned lane = 0;
    while (lane + 1 < before.platform.lanes && !bit(wrong_flags, lane) &&
           actual.vector(form.result, lane, 2) == expected.vector(form.result, lane, 2))
      ++lane;
    problem += fmt::format("; lane {} has", lane);
    for (const SourceForm& source : form.sources) {
      problem +=
          fmt::format(" {:#x}", source.file == 's' ? before.pair(source.reg)
                                                   : static_cast<u64>(before.vector(source.reg, lane, 2)));
    }
  } catch (const std::exception& error) {
    problem = error.what();
  }
  ADD_FAILURE() << fmt::format("`{}` with MODE {:#x}: {}", form.text, before.mode, problem);
  return false;
}

bool agrees_on_random_operands(Bench& bench, const VectorRule& rule, const VectorForm& form,
                               unsigned rounds) {
  Random random(form.text);
  for (unsigned round = 0; round < rounds; ++round) {
    State state = State::junk(bench.platform());
    state.set_pair(kExec, round == 0 ? kAllLanes : pointed_exec(random));
    state.set_pair(form.flag_in, random());
    if (round % 4 != 0) state.mode = random_mode(rule, random);
    if (form.output_power != 0 && round % 2 == 1)
      state.mode &= ~(mode::kIeee | mode::kKeepF32OutputDenormals | mode::kKeepOtherOutputDenormals);
    for (unsigned lane = 0; lane < state.platform.lanes; ++lane)
      set_sources(state, rule, form, lane, related_values(rule, random), random);
    if (!agrees(bench, rule, form, state)) return false;
  }
  return true;
}

// Each edge of the first source meets each edge of the second.
bool agrees_on_edges(Bench& bench, const VectorRule& rule, const VectorForm& form, u32 mode) {
  Random random(form.text);
  const std::vector<u64>& firsts = edges_of(rule.sources[0]);
  const std::vector<u64> seconds = rule.sources.size() > 1 ? edges_of(rule.sources[1]) : std::vector<u64>{0};
  for (size_t at = 0; at < firsts.size() * seconds.size();) {
    State state = State::junk(bench.platform());
    state.mode = mode;
    state.set_pair(form.flag_in, random());
    for (unsigned lane = 0; lane < state.platform.lanes; ++lane, ++at) {
      const Values values{firsts[at % firsts.size()], seconds[at / firsts.size() % seconds.size()],
                          random.pick(edges_of(rule.sources.back()))};
      set_sources(state, rule, form, lane, values, random);
    }
    if (!agrees(bench, rule, form, state)) return false;
  }
  return true;
}

// Platforms share nearly all rows, so the long tests of an opcode run on the first one that has it.
bool is_first_with(const Platform& platform, const std::string& name) {
  const auto first =
      std::ranges::find_if(all_platforms(), [&](const Platform& other) { return other.supports(name); });
  return first->subtarget == platform.subtarget && first->lanes == platform.lanes;
}

struct Trial {
  const VectorRule& rule;
  VectorForm form;
};

std::vector<Trial> trials_on(const Platform& platform, Encoding encoding, unsigned most_forms) {
  std::vector<Trial> all;
  for (const VectorRule& rule : vector_rules(platform.family())) {
    if (!platform.supports(rule.name) || (encoding == Encoding::Sdwa && rule.has(kPacked))) continue;
    Random random(platform.name() + rule.name);
    // The many compares differ only in their rules, and each family has fields of its own for every opcode.
    const bool is_like_others = rule.result.width == 0 && rule.name.find("_lt_") == std::string::npos;
    const bool has_own_fields = platform.family() != Family::Gfx9 && !platform.is_near_twin();
    const unsigned forms = is_like_others                       ? 1
                           : is_first_with(platform, rule.name) ? most_forms
                           : has_own_fields                     ? (most_forms + 3) / 4
                                                                : 1;
    for (unsigned i = 0; i < forms; ++i) all.push_back({rule, make_form(rule, encoding, platform, random)});
  }
  return all;
}

std::vector<std::string> snippets_of(const std::vector<Trial>& trials) {
  std::vector<std::string> snippets;
  snippets.reserve(trials.size());
  for (const Trial& trial : trials) snippets.push_back(trial.form.text);
  return snippets;
}

const TestedCode kTested([](const Platform& platform) {
  return snippets_of(trials_on(platform, Encoding::Plain, 1));
});

// Returns how many the assembler took. One failure is reported for each opcode.
unsigned run_trials(const Platform& platform, const std::vector<Trial>& trials, unsigned rounds) {
  Bench bench(platform, snippets_of(trials));
  unsigned count = 0;
  const VectorRule* failed = nullptr;
  for (const auto& [rule, form] : trials) {
    if (!bench.has(form.text)) continue;
    ++count;
    if (&rule != failed && !agrees_on_random_operands(bench, rule, form, rounds)) failed = &rule;
  }
  return count;
}

class VectorAlu : public testing::TestWithParam<Platform> {
 protected:
  static std::vector<Trial> trials(Encoding encoding, unsigned most_forms) {
    return trials_on(GetParam(), encoding, most_forms);
  }
};

TEST_P(VectorAlu, EveryOpcodeInEveryMode) {
  const std::vector<Trial> plain = trials(Encoding::Plain, 1);
  Bench bench(GetParam(), snippets_of(plain));
  for (const auto& [rule, form] : plain) {
    const bool is_first = is_first_with(GetParam(), rule.name);
    const bool has_floats = rule.result.is_float() || rule.sources[0].is_float();
    if (!agrees_on_random_operands(bench, rule, form,
                                   !is_first                              ? 2
                                   : has_floats && rule.result.width != 0 ? 48
                                                                          : 8) ||
        !is_first)
      continue;
    if (agrees_on_edges(bench, rule, form, State::kDefaultMode) && has_floats)
      agrees_on_edges(bench, rule, form, 0);
  }
  EXPECT_GT(plain.size(), 380);
}

class VectorAluForms : public VectorAlu {};

TEST_P(VectorAluForms, ScalarSourcesConstantsAndLiterals) {
  EXPECT_GT(run_trials(GetParam(), trials(Encoding::Short, 6), 2), 200);
}

TEST_P(VectorAluForms, ModifiersAndOpSel) {
  EXPECT_GT(run_trials(GetParam(), trials(Encoding::Long, 16), 2), 200);
}

// From RDNA 3 on there is DPP on the long forms in place of SDWA.
TEST_P(VectorAluForms, SdwaOrLongDpp) {
  const Encoding encoding = GetParam().has(Feature::GFX11Insts) ? Encoding::LongDpp : Encoding::Sdwa;
  EXPECT_GT(run_trials(GetParam(), trials(encoding, 8), 2), 150);
}

TEST_P(VectorAluForms, Dpp) {
  const Platform& platform = GetParam();
  std::vector<Trial> all = trials(Encoding::Dpp, 3);
  Random random(platform.name());
  for (const DppForm& control : dpp_controls(platform)) {
    for (const char* name : {"v_sub_u32", "v_sub_nc_u32", "v_mov_b64", "v_fmac_f64"}) {
      if (!platform.supports(name)) continue;
      const VectorRule& rule = vector_rules(platform.family()).named(name);
      all.push_back({rule, make_dpp_form(rule, control, platform, random)});
    }
  }
  EXPECT_GT(run_trials(platform, all, 2), 350);
}

Platforms platforms_for_forms() {
  Platforms platforms = all_platforms();
  std::erase_if(platforms, std::mem_fn(&Platform::is_twins_second_size));
  return platforms;
}

INSTANTIATE_TEST_SUITE_P(Instructions, VectorAluForms, testing::ValuesIn(platforms_for_forms()),
                         [](const auto& test) { return test.param.name(); });
INSTANTIATE_TEST_SUITE_P(Instructions, VectorAlu, testing::ValuesIn(all_platforms()),
                         [](const auto& test) { return test.param.name(); });

TEST(Instructions, ModifiersWithNoStatedMeaningAreRefused) {
  const std::vector<std::string> snippets{"v_pk_fmac_f16_sdwa v4, v5, v6 src0_sel:BYTE_1",
                                          "v_and_b32_sdwa v4, v5, v6 clamp"};
  Bench bench("gfx908", snippets);
  for (const std::string& code : snippets)
    EXPECT_THROW(bench.run(code, State::junk("gfx908")), Unsupported) << code;
}

TEST(Instructions, EveryVectorRuleNamesAnOpcode) {
  for (const Family family : {Family::Gfx8, Family::Gfx11, Family::Gfx12}) {
    for (const VectorRule& rule : vector_rules(family)) {
      const auto has_it = [&](const Platform& platform) { return platform.supports(rule.name); };
      EXPECT_TRUE(std::ranges::any_of(all_platforms(), has_it)) << rule.name;
    }
  }
}

}  // namespace
}  // namespace lanediff::oracle
