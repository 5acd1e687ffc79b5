#include "bisect/passes.h"

#include "bisect/inquiry.h"
#include "bisect/ir_lines.h"

namespace lanediff {
namespace {

struct Start {
  Setup setup;
  bool optimises = false;
};

// The most of the compiler, on the least of the IR, that still has the fault.
std::optional<Start> find_start(Laboratory& lab, const JudgeSettings& settings) {
  const Restatement& restated = lab.restated();
  for (auto route = restated.routes.rbegin(); route != restated.routes.rend(); ++route) {
    const Setup whole{restated.compiler_for(*route->build, route->flags, settings),
                      lab.write("kernel.ll", route->ir)};
    const ir::Lines lines = ir::parse(route->ir);
    const ir::Lines needed = restated.subject.kernel ? ir::reachable_from(lines, restated.symbols()) : lines;
    const auto count_functions = [](const ir::Lines& some) { return std::ranges::count(some, "}"); };
    if (count_functions(needed) < count_functions(lines)) {
      const Setup pruned = whole.on(lab.write("kernel.ll", ir::print(needed)));
      if (lab.test(pruned, "without the functions that the kernel does not call") == Outcome::Bad)
        return Start{pruned, route->optimises};
    }
    if (lab.test(whole, "every pass") == Outcome::Bad) return Start{whole, route->optimises};
  }
  return {};
}

// A clang cannot start at a pass, and so cannot skip one.
Setup with_llc_if_it_fails_too(Laboratory& lab, const Setup& setup) {
  const std::optional<IrCompiler> llc =
      setup.compiler.compiler().is_clang() ? setup.compiler.own_llc() : std::nullopt;
  if (!llc) return setup;
  const Setup replaced{*llc, setup.input};
  return lab.test(replaced, "the clang's own llc") == Outcome::Bad ? replaced : setup;
}

void search(Laboratory& lab, PassBisection& found, const JudgeSettings& settings) {
  const std::optional<Start> start = find_start(lab, settings);
  if (!start) {
    found.account = "The fault shows when the source is compiled, but not when its IR is.";
    return;
  }
  if (lab.fault().is_crash()) {
    Inquiry inquiry{lab, found, start->setup};
    search_crash(inquiry);
    return;
  }
  const bool misbehaves = is_misbehaviour(lab.fault().finding().kind);
  if (misbehaves && lab.oracle().agrees_with_build()) {
    found.stage = stage::kSource;
    found.account =
        "No pass is at fault: the reference gives the source the same outputs as this build. Look at the "
        "expected values, or at the front end.";
    return;
  }
  const std::optional<Setup> backend =
      start->optimises ? search_optimiser(lab, found, start->setup) : start->setup;
  if (!backend) return;
  Inquiry inquiry{lab, found, with_llc_if_it_fails_too(lab, *backend)};
  if (!misbehaves) {
    search_timing_fault(inquiry);
  } else if (!search_ir_passes(inquiry)) {
    search_misbehaviour(inquiry);
  }
}

}  // namespace

PassBisection bisect_passes(const Case& subject, const std::optional<Target>& target,
                            const JudgeSettings& settings, std::chrono::seconds budget) {
  const Failure failure = find_failure(subject, target, settings);
  PassBisection found{.failure = failure.result};
  Laboratory lab(restate_in_ir(failure, settings), failure.result, settings, budget, found.experiments);
  try {
    search(lab, found, settings);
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
  Laboratory lab(restate_in_ir(failure, settings), failure.result, settings, budget, experiments);
  const Route& route = lab.restated().routes.back();
  const Setup setup{lab.restated().compiler_for(*route.build, route.flags, settings),
                    lab.write("kernel.ll", route.ir)};
  const Pipeline pipeline = lab.trace(setup);
  // Many an IR pass only exposes a fault of the selector, which the reference tells at once.
  const auto breaks_ir = [&](const Pass& pass) {
    return lab.ask_reference(lab.stop_at(setup, PassEnd::After, pass), "after").outcome == Outcome::Bad;
  };
  for (const std::string& name : passes) {
    for (const PassRun& run : pipeline.runs) {
      const Pass& pass = pipeline.passes[run.pass];
      if (run.number == 0 || !run.changed_code || pass.name != name ||
          lab.test(setup.limited_to(run.number)) != Outcome::Bad)
        continue;
      if (lab.test(setup.limited_to(run.number - 1)) == Outcome::Good &&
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
