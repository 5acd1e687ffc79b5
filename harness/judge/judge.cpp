#include "judge/judge.h"

#include "infer/calling_kernels.h"
#include "judge/bare_kernels.h"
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
  const CompiledCase compiled_case(with_calling_kernels(std::move(subject)), target, settings, heading);
  const Case& loaded = compiled_case.subject();
  if (is_program(compiled_case)) return judge_program(compiled_case);
  if (!loaded.launch) return judge_bare_kernels(compiled_case);
  if (!compiled_case.compiled().back().code.empty())
    heading.kernel = find_kernel(compiled_case.compiled().back().code, loaded.kernel).kernel->name;
  if (!is_selected(settings, heading, loaded.kernel.value_or(heading.kernel))) return {};
  return {judge_launch(compiled_case, loaded.kernel, *loaded.launch, settings.run.threads)};
}

std::vector<Result> judge_guarded(const fs::path& file, const std::function<Case()>& load,
                                  const std::optional<Target>& target, const JudgeSettings& settings) {
  Result heading{.case_file = file.string(), .name = case_name(file), .target = target ? target->id() : ""};
  heading.device = name_of(settings.device.kind);
  for (const auto& build : settings.builds) heading.builds.push_back(build->word());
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
  return judge_guarded(file, [&] { return load_case(file); }, target, settings);
}

std::vector<Result> judge_case(const Case& subject, const std::optional<Target>& target,
                               const JudgeSettings& settings) {
  return judge_guarded(subject.file, [&] { return subject; }, target, settings);
}

}  // namespace lanediff
