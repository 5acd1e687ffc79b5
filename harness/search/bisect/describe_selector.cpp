// SelectionDAG is one pass, so only its combiner can be told from the rest of it.

#include "bisect/pass_search.h"
#include "bisect/search.h"

namespace lanediff {
namespace {

// The first `count` nodes that the combiner visits. The counter starts at 0, and has no way to say none.
Setup with_combines(const Setup& setup, size_t count) {
  return setup.with({count == 0 ? "-debug-counter=dagcombine=999999999"
                                : fmt::format("-debug-counter=dagcombine=0-{}", count - 1)});
}

// 0 unless the counter works, as it does from LLVM 22 on, and from 19 on with assertions.
size_t count_combines(PassSearch& search) {
  const std::string log =
      search.runner
          .observe(search.setup.with({"-debug-counter=dagcombine=0-999999999", "-print-debug-counter"}))
          .log;
  return text::leading_number(text::after(text::after(log, "\ndagcombine "), "{")).value_or(0);
}

// The part of SelectionDAG that the fault needs, if the experiments tell.
std::optional<std::string> search_dag(PassSearch& search) {
  ExperimentRunner& runner = search.runner;
  std::string& account = search.found.account;
  const size_t count = count_combines(search);
  // The other flag spares the target's own combines.
  const Outcome without =
      runner.test(count != 0 ? with_combines(search.setup, 0) : search.setup.with({"-combiner-disabled"}));
  if (without == Outcome::Bad && count != 0) {
    account += " It fails with no DAG combine too.";
    return "DAG building, legalization or matching";
  }
  if (without != Outcome::Good) return std::nullopt;
  account += " The case passes without the DAG combiner.";
  if (count != 0) {
    const Boundary boundary =
        narrow({0, count}, [&](size_t some) { return runner.test(with_combines(search.setup, some)); });
    account += fmt::format(" It starts to fail at -debug-counter=dagcombine=0-{}.", boundary.bad - 1);
  }
  return "DAG combiner";
}

}  // namespace

void describe_selector(PassSearch& search) {
  PassBisection& found = search.found;
  const size_t last = search.pipeline.last_selector();
  if (!found.stage || last == search.pipeline.passes.size()) return;
  const std::string& selector = search.pass(last).label();
  const bool is_suspect = found.culprit == selector || std::ranges::count(found.suspects, selector) != 0;
  if (found.stage != stage::kSelection && !is_suspect) return;
  found.selector = search.uses_global_isel() ? "GlobalISel" : "SelectionDAG";
  if (found.culprit) found.first_stage = found.culprit;
  if (search.uses_global_isel() || !is_suspect) return;
  if (const std::optional<std::string> part = search_dag(search);
      part && (found.culprit || found.suspects.size() == 1))
    found.first_stage = part;
}

}  // namespace lanediff
