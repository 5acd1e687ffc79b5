#include <gtest/gtest.h>

#include "judge/judge.h"
#include "reports/terminal.h"

namespace {

lanediff::Result compare(const std::string& before, const std::string& after, const std::string& case_file) {
  lanediff::JudgeSettings settings;
  settings.builds = {lanediff::Build::resolve(before), lanediff::Build::resolve(after)};
  return lanediff::judge_case(lanediff::fs::path(KERNELS) / case_file, std::nullopt, settings).at(0);
}

TEST(Xnor, GivesTheSameLanesAtEachLevel) {
  const lanediff::Result result = compare("llc-22 -O0", "llc-22 -O3", "xnor/mix/case.toml");
  EXPECT_EQ(result.verdict, lanediff::Verdict::Pass) << lanediff::terminal_report(result, false);
}

TEST(Xnor, ShowsAFaultyPeephole) {
  const lanediff::Result result = compare("gcn", "gcn:xnor=faulty", "xnor/mix/case.toml");
  EXPECT_EQ(result.verdict, lanediff::Verdict::Regressed) << lanediff::terminal_report(result, false);
}

}  // namespace
