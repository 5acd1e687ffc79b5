#include "bisect/passes.h"

#include "bisect/pass_search.h"
#include "checks/hazard/recognizer.h"
#include "ir/text/lines.h"

namespace lanediff {
namespace {

struct Start {
  Setup setup;
  bool optimises = false;
};

// The most of the compiler, on the least of the IR, that still has the fault.
std::optional<Start> find_start(ExperimentRunner& runner, const JudgeSettings& settings) {
  const IrReproducer& reproducer = runner.reproducer();
  for (auto route = reproducer.routes.rbegin(); route != reproducer.routes.rend(); ++route) {
    const Setup whole{reproducer.compiler_for(*route->build, route->flags, settings),
                      runner.write("kernel.ll", route->ir)};
    const ir::Lines lines = ir::parse(route->ir);
    const ir::Lines needed =
        reproducer.subject.kernel ? ir::reachable_from(lines, reproducer.symbols()) : lines;
    const auto count_functions = [](const ir::Lines& some) { return std::ranges::count(some, "}"); };
    if (count_functions(needed) < count_functions(lines)) {
      const Setup pruned = whole.on(runner.write("kernel.ll", ir::print(needed)));
      if (runner.test(pruned, "without the functions that the kernel does not call") == Outcome::Bad)
        return Start{pruned, route->optimises};
    }
    if (runner.test(whole, "every pass") == Outcome::Bad) return Start{whole, route->optimises};
  }
  return {};
}

// A clang cannot start at a pass, and so cannot skip one.
Setup with_llc_if_it_fails_too(ExperimentRunner& runner, const Setup& setup) {
  const std::optional<IrCompiler> llc =
      setup.compiler.compiler().is_clang() ? setup.compiler.own_llc() : std::nullopt;
  if (!llc) return setup;
  const Setup replaced{*llc, setup.input};
  return runner.test(replaced, "the clang's own llc") == Outcome::Bad ? replaced : setup;
}

void search(ExperimentRunner& runner, PassBisection& found, const JudgeSettings& settings) {
  const std::optional<Start> start = find_start(runner, settings);
  if (!start) {
    found.account = "The fault shows when the source is compiled, but not when its IR is.";
    return;
  }
  if (runner.fault().is_crash()) {
    PassSearch search{runner, found, start->setup};
    search_crash(search);
    return describe_selector(search);
  }
  const bool misbehaves = is_misbehaviour(runner.fault().finding().kind);
  if (misbehaves && runner.oracle().agrees_with_build()) {
    found.stage = stage::kSource;
    found.account =
        "No pass is at fault: the IR interpreter gives the source the same outputs as this build. Look at "
        "the "
        "expected values, or at the front end.";
    return;
  }
  const std::optional<Setup> backend =
      start->optimises ? search_optimiser(runner, found, start->setup) : start->setup;
  if (!backend) return;
  PassSearch search{runner, found, with_llc_if_it_fails_too(runner, *backend)};
  const Finding& finding = runner.fault().finding();
  const bool is_unguarded =
      finding.kind == FindingKind::Hazard && !hazard::is_kept_by_recognizer(finding.rule);
  if (!misbehaves && !is_unguarded) {
    search_timing_fault(search);
  } else if (is_unguarded || !search_ir_passes(search)) {
    search_misbehaviour(search);
  }
  describe_selector(search);
}

}  // namespace

PassBisection bisect_passes(const Case& subject, const std::optional<Target>& target,
                            const JudgeSettings& settings, std::chrono::seconds budget) {
  const Failure failure = find_failure(subject, target, settings);
  PassBisection found{.failure = failure.result};
  ExperimentRunner runner(make_ir_reproducer(failure, settings), failure.result, settings, budget,
                          found.experiments);
  try {
    search(runner, found, settings);
  } catch (const OutOfTime&) {
    found.ran_out_of_time = true;
    found.account += found.account.empty() ? "The time ran out." : " Then the time ran out.";
  }
  return found;
}

std::optional<std::string> first_to_fail_among(const std::vector<std::string>& passes, const Case& subject,
                                               const JudgeSettings& settings,
                                               std::chrono::seconds budget) try {
  const Failure failure = find_failure(subject, {}, settings);
  std::vector<Experiment> experiments;
  ExperimentRunner runner(make_ir_reproducer(failure, settings), failure.result, settings, budget,
                          experiments);
  const Route& route = runner.reproducer().routes.back();
  const Setup setup{runner.reproducer().compiler_for(*route.build, route.flags, settings),
                    runner.write("kernel.ll", route.ir)};
  const Pipeline pipeline = runner.trace(setup);
  // Many an IR pass only exposes a fault of the selector, which the reference tells at once.
  const auto breaks_ir = [&](const Pass& pass) {
    return runner.ask_reference(runner.stop_at(setup, PassEnd::After, pass), "after").outcome == Outcome::Bad;
  };
  for (const std::string& name : passes) {
    for (const PassRun& run : pipeline.runs) {
      const Pass& pass = pipeline.passes[run.pass];
      if (run.number == 0 || !run.changed_code || pass.name != name ||
          runner.test(setup.limited_to(run.number)) != Outcome::Bad)
        continue;
      if (runner.test(setup.limited_to(run.number - 1)) == Outcome::Good &&
          (!pass.is_ir_pass || breaks_ir(pass)))
        return name;
      break;
    }
  }
  return {};
} catch (const OutOfTime&) {
  return {};
}

}  // namespace lanediff
