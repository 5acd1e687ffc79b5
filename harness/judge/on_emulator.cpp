#include "judge/on_emulator.h"

#include "case/source_kind.h"
#include "judge/coverage.h"
#include "judge/printed.h"
#include "judge/reference.h"
#include "judge/verdict.h"

namespace lanediff {
namespace {

Result judge_once(const Trial& trial, const std::optional<std::string>& name, const Launch& launch,
                  unsigned threads, const ReferenceRun* reference) {
  const JudgeSettings& settings = trial.settings();
  RunSettings run = settings.run;
  run.threads = threads;
  Result result = trial.heading();
  std::vector<Contestant> sides;
  // Code that is already built shows that only by its mangled name.
  bool is_from_cpp = false;
  sides.reserve(trial.compiled().size());
  for (size_t i = 0; i < trial.compiled().size(); ++i) sides.push_back(trial.contestant(i));
  std::optional<LoadedKernel> last;
  for (size_t i = sides.size(); i-- > 0;) {
    if (trial.compiled()[i].crash) continue;
    Contestant& side = sides[i];
    const LoadedKernel kernel = find_kernel(trial.compiled()[i].code, name);
    if (last && has_same_code(kernel, *last)) {
      side.subject = sides.back().subject;
      side.evidence = sides.back().evidence;
      if (!trial.subject().launch)
        result.launch_details.push_back({"code", "the same in both builds, so it ran once"});
      continue;
    }
    side.subject = std::make_shared<Subject>(kernel, launch, run);
    side.evidence = examine(*side.subject, is_xnack_on(trial.request().target, *kernel.code));
    result.is_beyond_device |=
        side.stopped_by(Stop::Kind::Unsupported) || side.stopped_by(Stop::Kind::StepLimit);
    if (last) continue;
    last = kernel;
    result.kernel = kernel.kernel->name;
    is_from_cpp = kernel.kernel->symbol.starts_with("_Z");
    result.executed = side.subject->executed();
    // That of a bare kernel is worked out once, for all its launches.
    if (trial.subject().launch) result.coverage = side.subject->coverage();
  }
  const std::optional<SourceKind> kind = source_kind(trial.subject().source);
  decide(result, sides, launch,
         {.uses_expected = settings.uses_expected,
          .floats_may_vary = trial.floats_may_vary(name, launch),
          .is_compiled = is_from_cpp || (kind != SourceKind::Assembly && kind != SourceKind::CodeObject &&
                                         !settings.builds.back()->is_prebuilt()),
          .reference = reference,
          .ask_reference_of_before = [&] { return ask_reference_of_before(trial, name, launch); }});
  weigh_printed(result, sides);
  const bool is_final = threads == 1 || result.verdict == Verdict::Pass;
  if (is_final && settings.take_outputs && sides.back().finished())
    settings.take_outputs(launch, sides.back().subject->run().buffers);
  return result;
}

}  // namespace

// A code object before v4 cannot say "any", so only the user's word counts there.
bool is_xnack_on(const Target& asked, const CodeObject& code) {
  return asked.xnack.value_or(code.version() >= 4 && code.target().xnack.value_or(false));
}

// Threads are a shortcut to `pass`. Any other verdict comes from runs that can be repeated exactly.
Result judge_on_emulator(const Trial& trial, const std::optional<std::string>& kernel, const Launch& launch,
                         unsigned threads, const ReferenceRun* reference) {
  if (threads > 1 && volume(launch.grid) >= kLeastWorkgroupsForThreads) {
    if (Result result = judge_once(trial, kernel, launch, threads, reference);
        result.verdict == Verdict::Pass)
      return result;
  }
  return judge_once(trial, kernel, launch, 1, reference);
}

}  // namespace lanediff
