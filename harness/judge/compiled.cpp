#include "judge/compiled.h"

#include <algorithm>
#include <future>

#include "case/source_kind.h"
#include "case/text.h"
#include "subtarget/subtarget.h"
#include "support/error.h"

namespace lanediff {
namespace {

// How backends say that a processor, or a wave size, has no instruction for what the source asks by name.
std::optional<std::string_view> lacking_instruction(const Compiled& compiled) {
  if (!compiled.module.failure) return {};
  for (const std::string_view line : text::lines(compiled.module.failure->message)) {
    const bool is_unselected =
        text::contains(line, "annot select") &&
        text::contains_any(line, {"%llvm.amdgcn.", "(@llvm.amdgcn.", "= AMDGPUISD::SETCC", "= SETCC"});
    if (is_unselected ||
        text::contains_any(line, {"Invalid dpp_ctrl value", "intrinsic not supported on subtarget"}))
      return line;
  }
  return {};
}

}  // namespace

Target default_target(const Case& subject, const Builds& builds) {
  if (subject.target) return *subject.target;
  if (std::optional<Target> stated = stated_target(subject.source)) return *stated;
  std::optional<fs::path> built;
  if (source_kind(subject.source) == SourceKind::CodeObject) built = subject.source;
  for (const auto& build : builds) {
    // Compiling links it, if it needs that.
    if (!build->is_prebuilt()) continue;
    const Module module = build->compile({.source = subject.source});
    if (!module.failure) built = module.code;
  }
  if (!built) return {};
  try {
    load_code_objects(*built, Target{});
    return {};
  } catch (const InputError&) {
    return load_code_objects(*built, std::nullopt).front()->target();
  }
}

std::vector<Compiled> compile_with_each(const Builds& builds, const CompileRequest& request, bool in_parallel,
                                        bool is_moved) {
  using Kind = CompileFailure::Kind;
  std::vector<std::future<Module>> modules;
  for (const auto& build : builds) {
    modules.push_back(std::async(in_parallel ? std::launch::async : std::launch::deferred,
                                 [&] { return build->compile(request); }));
  }
  std::vector<Compiled> all;
  all.reserve(modules.size());
  for (std::future<Module>& module : modules) all.push_back({.module = module.get()});

  // On RDNA a flag can take a kernel from the wave size that it was written for, as --target can from its
  // processor.
  if ((is_moved || has_feature(request.target, Feature::Wave32)) &&
      std::ranges::all_of(all, [](const Compiled& one) { return lacking_instruction(one).has_value(); })) {
    throw Unsupported("the kernel needs an instruction that {} lacks{}: {}", request.target.processor,
                      has_feature(request.target, Feature::Wave32) ? ", at least in this wave size" : "",
                      *lacking_instruction(all.back()));
  }
  const bool is_accepted = std::ranges::any_of(all, [](const Compiled& one) { return !one.module.failure; });
  for (size_t i = 0; i < all.size(); ++i) {
    const std::optional<CompileFailure>& failure = all[i].module.failure;
    if (builds[i]->vulkan_driver() != nullptr) continue;
    if (!failure) {
      all[i].code = load_code_objects(all[i].module.code, request.target);
    } else if (failure->kind == Kind::Unusable || (failure->kind == Kind::Rejected && !is_accepted)) {
      throw InputError("{}{} cannot compile {}:\n{}",
                       builds.size() == 1 ? ""
                       : i == 0           ? "BEFORE: "
                                          : "AFTER: ",
                       builds[i]->word(), request.source.string(), failure->message);
    } else {
      const char* what =
          failure->kind == Kind::Crashed ? "crashed" : "rejects a source that the other build compiles";
      all[i].crash = Finding{.kind = FindingKind::CompilerCrash,
                             .message = fmt::format("{} {}:\n{}", builds[i]->word(), what, failure->message),
                             .is_relative = failure->kind != Kind::Crashed};
    }
  }
  return all;
}

}  // namespace lanediff
