// RDNA3, sections 7.6 and 16.11: each operation of a pair acts as it would alone, on the registers as they
// were.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "emulator/instruction_tests/tested_opcodes.h"
#include "emulator/instruction_tests/vector_form.h"

namespace lanediff::oracle {
namespace {

const Platforms kPlatforms{{"gfx1100", 32}, {"gfx1151", 32}, {"gfx1201", 32}};

// The last three can only come second.
constexpr std::array kNames{
    "fmac_f32",        "fmaak_f32",        "fmamk_f32",  "mul_f32",     "add_f32", "sub_f32",
    "subrev_f32",      "mul_dx9_zero_f32", "mov_b32",    "cndmask_b32", "max_f32", "min_f32",
    "dot2acc_f32_f16", "dot2acc_f32_bf16", "add_nc_u32", "lshlrev_b32", "and_b32"};

struct Operands {
  unsigned result;
  SourceForm first;
  unsigned second;
};

struct Operation {
  Operation(const Platform& platform, const std::string& name, const Operands& operands)
      : rule(vector_rules(platform.family())
                 .named(name == "dot2acc_f32_bf16" ? "v_dot2c_f32_bf16" : "v_" + name)) {
    Random random(name);
    form = make_form(rule, Encoding::Plain, platform, random);
    form.result = operands.result;
    form.text = fmt::format("v_dual_{} v{}", name, form.result);
    for (SourceForm& source : form.sources) {
      if (rule.has(kAccumulates) && &source == &form.sources.back()) {
        source.reg = form.result;
        break;
      }
      if (&source == form.sources.data()) {
        source.file = operands.first.file;
        source.reg = operands.first.reg;
        source.constant = operands.first.constant;
        // An inline constant fills both halves of a pair (section 7.5.1).
        if (rule.has(kHalfPairs) && source.constant.text == "2.0")
          source.constant.value = rule.sources[0].format.from(2) * 0x10001;
      } else {
        source.reg = operands.second;
      }
      form.text +=
          ", " + (source.file == 'c' ? source.constant.text : register_text(source.file, source.reg, 1));
    }
  }

  void set_sources(State& state, Random& random) const {
    for (size_t i = 0; i < form.sources.size(); ++i) {
      const Kind& kind = rule.sources[i];
      for (unsigned lane = 0; lane < state.platform.lanes; ++lane) {
        const u32 value = pointed_value(kind, random) | pointed_value(kind, random) << kind.width;
        if (form.sources[i].file == 'v') state.v[form.sources[i].reg][lane] = value;
        if (form.sources[i].file == 's') state.s[form.sources[i].reg] = value;
      }
    }
  }

  const VectorRule& rule;
  VectorForm form;
};

struct Pair {
  Operation x;
  Operation y;

  std::string text() const { return x.form.text + " :: " + y.form.text; }
};

// RDNA 4's dot products have tests of their own.
std::vector<std::string> names_on(const Platform& platform) {
  std::vector<std::string> names(kNames.begin(), kNames.end());
  if (!platform.has(Feature::GFX12Insts)) return names;
  std::erase_if(names, [](const std::string& name) { return name.starts_with("dot2"); });
  for (std::string& name : names) {
    if (name == "min_f32" || name == "max_f32") name.insert(3, "_num");
  }
  return names;
}

std::vector<Pair> pairs(const Platform& platform) {
  const std::vector<std::string> names = names_on(platform);
  const SourceForm literal{.file = 'c', .constant = constants_of(Kind::named("u32")).back()};
  const SourceForm two{.file = 'c', .constant = {"2.0", 0x40000000}};
  const auto v = [](unsigned reg) { return SourceForm{.reg = reg}; };
  // Each keeps to the rules for register banks.
  const std::vector<std::array<Operands, 2>> layouts{
      {{{16, v(4), 8}, {19, v(5), 9}}},
      {{{17, two, 9}, {30, {.file = 's', .reg = 7}, 8}}},
      {{{16, literal, 8}, {19, literal, 9}}},
      // The second reads what the first writes, the other way round, and both.
      {{{16, v(5), 8}, {19, v(16), 9}}},
      {{{16, v(19), 8}, {19, v(5), 9}}},
      {{{16, v(19), 16}, {19, v(16), 19}}},
  };
  std::vector<Pair> all;
  for (size_t x = 0; x + 3 < names.size(); ++x) {
    for (size_t y = 0; y < names.size(); ++y) {
      for (size_t i = (x + y) % 2; i < layouts.size(); i += 2)
        all.push_back({{platform, names[x], layouts[i][0]}, {platform, names[y], layouts[i][1]}});
    }
  }
  return all;
}

std::vector<std::string> snippets(const Platform& platform) {
  std::vector<std::string> all;
  for (const Pair& pair : pairs(platform)) all.push_back(pair.text());
  return all;
}

const TestedCode kTested([](const Platform& platform) {
  return platform.has(Feature::GFX11Insts) && platform.lanes == 32 ? snippets(platform)
                                                                   : std::vector<std::string>();
});

void expect_pairs(const Platform& platform) {
  Bench bench(platform, snippets(platform));
  unsigned refused = 0;
  for (const Pair& pair : pairs(platform)) {
    // Some would read more scalars than they may.
    if (!bench.has(pair.text())) {
      ++refused;
      continue;
    }
    Random random(pair.text());
    State before = State::junk(platform);
    if (random.one_in(2)) before.set_pair(kExec, pointed_exec(random));
    if (random.one_in(2)) before.mode = random.below(1 << 10);
    pair.x.set_sources(before, random);
    pair.y.set_sources(before, random);
    const State actual = bench.run(pair.text(), before);
    State expected = expected_after(pair.x.rule, pair.x.form, before, actual);
    const unsigned second = pair.y.form.result;
    std::ranges::copy(expected_after(pair.y.rule, pair.y.form, before, actual).v[second], expected.v[second]);
    EXPECT_EQ(difference(actual, expected), "") << platform.name() << ' ' << pair.text();
  }
  EXPECT_LT(refused, 30) << platform.name();
}

TEST(Instructions, DualIssue) {
  for (const Platform& platform : kPlatforms) expect_pairs(platform);
}

}  // namespace
}  // namespace lanediff::oracle
