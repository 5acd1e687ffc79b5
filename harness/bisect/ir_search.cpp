// The backend's IR passes, judged by the reference, which no later pass can mislead.

#include <fmt/format.h>

#include "bisect/inquiry.h"
#include "bisect/search.h"

namespace lanediff {

bool search_ir_passes(Inquiry& inquiry) {
  Laboratory& lab = inquiry.lab;
  if (lab.oracle().obstacle()) {
    lab.ask_reference(inquiry.setup.input, "of the source");
    return false;
  }
  const IrOracle::Answer at_start = lab.ask_reference(inquiry.setup.input, "that the backend is given");
  if (at_start.outcome == Outcome::Bad) {
    return inquiry.blame_stage(
        stage::kOptimiser,
        fmt::format("The IR is already wrong when the backend gets it: {}. Bisect the clang that made it.",
                    at_start.remark),
        {});
  }

  // Place N is the IR after the first N of these.
  const size_t end = inquiry.pipeline.first_selector();
  const std::vector<size_t> changers = inquiry.pipeline.changers(0, end);
  std::map<size_t, IrOracle::Answer> answers;
  const auto test = [&](size_t place) {
    const Pass& pass = inquiry.pass(changers[place - 1]);
    answers[place] =
        lab.ask_reference(lab.stop_at(inquiry.setup, PassEnd::After, pass), "after " + pass.label());
    return answers[place].outcome;
  };
  // The last few lower control flow to intrinsics that have no meaning as IR.
  size_t last = changers.size();
  while (last > 0 && test(last) == Outcome::Unclear) --last;
  if (last == 0 || answers[last].outcome == Outcome::Good) {
    if (last > 0 || at_start.outcome == Outcome::Good)
      inquiry.cleared = last == changers.size() ? end : changers[last];
    return false;
  }

  const Boundary boundary = narrow({0, last}, test);
  const size_t suspect = changers[boundary.bad - 1];
  const Pass& pass = inquiry.pass(suspect);
  const std::string& remark = answers[boundary.bad].remark;
  if (lab.ask_reference(lab.stop_at(inquiry.setup, PassEnd::Before, pass), "before " + pass.label())
          .outcome != Outcome::Good) {
    return inquiry.blame_stage(
        stage::kIrPasses,
        fmt::format("The reference finds the IR wrong after {} ({}), and cannot clear it just before.",
                    pass.label(), remark),
        {changers.begin() + static_cast<i64>(boundary.good),
         changers.begin() + static_cast<i64>(boundary.bad)});
  }
  // Wrong IR is wrong with any selector. If it is not, the reference has misread what a lowering means.
  if (inquiry.test_without(suspect) != Outcome::Good &&
      inquiry.test_other_selector(inquiry.setup) == Outcome::Good) {
    inquiry.cleared = suspect;
    return false;
  }
  return inquiry.blame(
      suspect, fmt::format("The reference finds the IR right before this pass, and after it {}.", remark),
      true);
}

}  // namespace lanediff
