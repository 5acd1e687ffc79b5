#include "judge/library_judge.h"

#include "code_object/source_name.h"
#include "judge/saved_launch.h"
#include "subtarget/subtarget.h"

namespace lanediff {
namespace {

// As find_kernel takes it for both builds. Releases of clang differ in how they mangle some templates.
std::optional<std::string> common_name(const CompiledCase& compiled_case, const std::string& symbol) {
  std::string name = source_name(symbol);
  const auto all_have = [&](auto is_it) {
    return std::ranges::all_of(compiled_case.compiled(), [&](const Compiled& one) {
      return std::ranges::any_of(
          one.code, [&](const auto& code) { return std::ranges::any_of(code->kernels(), is_it); });
    });
  };
  if (all_have([&](const Kernel& kernel) { return kernel.symbol == symbol; })) return symbol;
  if (name.ends_with('>') && all_have([&](const Kernel& kernel) { return kernel.name == name; })) return name;
  return std::nullopt;
}

}  // namespace

Target target_of_capture(const Case& capture) {
  Target target = capture.target.value_or(Target{});
  if (!target.xnack && has_feature(target, Feature::SupportsXNACK)) target.xnack = false;
  return target;
}

const CompiledCase& LibraryJudge::compiled_case_of(const Case& capture) {
  const Target target = target_of_capture(capture);
  Result heading{.case_file = program_, .name = fs::path(program_).filename()};
  for (const auto& build : settings_.builds) heading.builds.push_back(build->word());
  const fs::path code = capture.source.lexically_normal();
  return compiled_cases_
      .try_emplace({code, target.id()}, Case{.file = program_, .source = code}, target, settings_, heading)
      .first->second;
}

LibraryJudge::LaunchedKernel* LibraryJudge::kernel_of(const Case& capture) {
  const CompiledCase& compiled_case = compiled_case_of(capture);
  const auto [place, is_new] = by_symbol_.try_emplace({&compiled_case, *capture.kernel});
  if (const std::optional<std::string> name =
          is_new ? common_name(compiled_case, *capture.kernel) : std::nullopt)
    place->second = &kernels_.emplace_back(compiled_case, *name, LaunchResults(compiled_case, name));
  return place->second;
}

void LibraryJudge::add(const fs::path& file) {
  Case capture = load_case(file);
  LaunchedKernel* kernel = kernel_of(capture);
  if (kernel == nullptr) ++left_out_[*capture.kernel];
  if (kernel == nullptr || kernel->launches.is_settled()) return;
  const Detail about{"launch", "the program's: " + describe_launch(*capture.launch)};
  bool is_deciding = false;
  try {
    is_deciding = kernel->launches.add({.launch = *capture.launch, .origin = Origin::Captured}, about);
  } catch (const std::exception&) {
    is_deciding = kernel->launches.add_obstacle(doubt_of_exception(program_), about);
  }
  if (is_deciding && settings_.save_folder) kernel->deciding = std::move(*capture.launch);
}

std::vector<Result> LibraryJudge::results() const {
  std::vector<Result> results;
  for (const LaunchedKernel& kernel : kernels_)
    offer_case(kernel.compiled_case, kernel.name, kernel.deciding, false,
               results.emplace_back(kernel.launches.result()));
  return results;
}

}  // namespace lanediff
