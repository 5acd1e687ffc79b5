#include "judge/judge.h"

#include "case/source_kind.h"
#include "judge/bare_kernels.h"
#include "judge/bare_shader.h"
#include "judge/ir_file.h"
#include "judge/launch_results.h"
#include "judge/program.h"

namespace lanediff {
namespace {

// `heading` gathers what is known about the case, for the result of an exception.
std::vector<Result> judge_loaded(Case subject, const std::optional<Target>& target,
                                 const JudgeSettings& settings, Result& heading) {
  heading.kernel = subject.kernel.value_or("");
  // A case that does not name its kernel must be compiled before it can be turned away.
  if (subject.kernel && !is_selected(settings, heading, *subject.kernel)) return {};
  if (subject.launch && settings.inspect_launch) settings.inspect_launch(*subject.launch);
  if (!subject.launch && is_shader(subject.source))
    return judge_bare_shader(subject, target, settings, heading);
  if (!subject.launch && is_ir(subject.source)) return judge_ir_file(subject, target, settings, heading);
  const CompiledCase compiled_case(std::move(subject), target, settings, heading);
  const Case& loaded = compiled_case.subject();
  if (is_program(compiled_case)) return judge_program(compiled_case);
  if (!loaded.launch) return judge_bare_kernels(compiled_case);
  if (!compiled_case.compiled().back().code.empty())
    heading.kernel = find_kernel(compiled_case.compiled().back().code, loaded.kernel).kernel->name;
  if (!is_selected(settings, heading, loaded.kernel.value_or(heading.kernel))) return {};
  return {judge_launch(compiled_case, loaded.kernel, *loaded.launch, settings.run.threads)};
}

// `named` has no more than the file and the variant.
std::vector<Result> judge_guarded(const Case& named, const std::function<Case()>& load,
                                  const std::optional<Target>& target, const JudgeSettings& settings) {
  Result heading = heading_of(named, target, settings);
  try {
    return judge_loaded(load(), target, settings, heading);
  } catch (const std::exception&) {
    const Result result = result_of_exception(heading);
    if (result.verdict == Verdict::Error && result.kernel.empty() && !may_hold_selected(settings, result))
      return {};
    return {result};
  }
}

}  // namespace

Result judge_launch(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                    const Launch& launch, unsigned threads) {
  LaunchResults launches(compiled_case, kernel);
  launches.add({.launch = launch, .threads = threads});
  return launches.result();
}

std::vector<Result> judge_case(const fs::path& file, const std::optional<Target>& target,
                               const JudgeSettings& settings) {
  return judge_guarded({.file = file}, [&] { return load_case(file); }, target, settings);
}

std::vector<Result> judge_case(const Case& subject, const std::optional<Target>& target,
                               const JudgeSettings& settings) {
  return judge_guarded(
      {.file = subject.file, .variant = subject.variant}, [&] { return subject; }, target, settings);
}

}  // namespace lanediff
