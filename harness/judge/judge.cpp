#include "judge/judge.h"

#include "case/source_kind.h"
#include "judge/compiled.h"
#include "judge/verdict.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Below this, starting threads costs more than they save.
constexpr u64 kLeastWorkgroupsForThreads = 8;

// A code object before v4 cannot say "any", so only the user's word counts there.
bool is_xnack_on(const Target& asked, const CodeObject& code) {
  return asked.xnack.value_or(code.version() >= 4 && code.target().xnack.value_or(false));
}

class CaseJudge {
 public:
  CaseJudge(const JudgeSettings& settings, Result& heading) : settings_(settings), heading_(heading) {}

  std::vector<Result> run(const fs::path& file, const std::optional<Target>& target) {
    case_ = load_case(file);
    heading_.kernel = case_.kernel.value_or("");
    // A case that does not name its kernel must be compiled before it can be turned away.
    if (case_.kernel && !is_selected(*case_.kernel)) return {};
    if (case_.launch && settings_.inspect_launch) settings_.inspect_launch(*case_.launch);
    request_ = {.source = case_.source,
                .target = target ? *target : default_target(case_, settings_.builds),
                .flags = case_.flags};
    request_.flags_folder = file.parent_path();
    request_.time_limit = settings_.compile_time_limit;
    heading_.target = request_.target.id();
    for (const auto& build : settings_.builds) {
      if (const std::optional<int> release = build->reads_ir_up_to())
        request_.newest_readable_ir = std::min(*release, request_.newest_readable_ir.value_or(*release));
    }
    compiled_ = compile_with_each(settings_.builds, request_, settings_.run.threads > 1);
    for (const Compiled& one : compiled_) {
      if (one.module.front_end) heading_.front_end = one.module.front_end;
    }
    if (!case_.launch) return judge_bare_kernels();
    if (!compiled_.back().crash)
      heading_.kernel = find_kernel(compiled_.back().code, case_.kernel).kernel->name;
    if (!is_selected(case_.kernel.value_or(heading_.kernel))) return {};
    return {judge_launch(*case_.launch)};
  }

 private:
  bool is_selected(const std::string& kernel) const {
    return !settings_.selects || settings_.selects(heading_.case_file) || settings_.selects(heading_.name) ||
           (!kernel.empty() && settings_.selects(kernel));
  }

  Contestant contestant(size_t index) const {
    Contestant side{.side = compiled_.size() == 1 ? Side::Only : index == 0 ? Side::Before : Side::After};
    if (compiled_[index].crash) side.evidence.findings.push_back(*compiled_[index].crash);
    return side;
  }

  // With nothing to launch, only a compiler's crash can be judged.
  std::vector<Result> judge_bare_kernels() const {
    constexpr const char* kNoLaunch = "no case says how to launch it";
    std::vector<Result> results;
    if (std::ranges::any_of(compiled_, [](const Compiled& one) { return one.crash.has_value(); })) {
      std::vector<Contestant> sides;
      for (size_t i = 0; i < compiled_.size(); ++i) {
        sides.push_back(contestant(i));
        if (i + 1 == compiled_.size()) sides.back().evidence.obstacle = kNoLaunch;
      }
      if (is_selected("")) decide(results.emplace_back(heading_), sides, {}, {});
      return results;
    }
    size_t kernels = 0;
    for (const auto& code : compiled_.back().code) {
      for (const Kernel& kernel : code->kernels()) {
        ++kernels;
        if (!is_selected(kernel.name)) continue;
        results.push_back(heading_);
        results.back().kernel = kernel.name;
        results.back().reason = kNoLaunch;
      }
    }
    if (kernels == 0 && is_selected("")) throw Unsupported("it has no kernel");
    return results;
  }

  // Threads are a shortcut to `pass`. Any other verdict comes from runs that can be repeated exactly.
  Result judge_launch(const Launch& launch) {
    RunSettings run = settings_.run;
    if (run.threads > 1 && volume(launch.grid) >= kLeastWorkgroupsForThreads) {
      if (Result result = judge_launch(launch, run); result.verdict == Verdict::Pass) return result;
    }
    run.threads = 1;
    return judge_launch(launch, run);
  }

  Result judge_launch(const Launch& launch, const RunSettings& run) {
    const std::optional<SourceKind> kind = source_kind(case_.source);
    ValueRules rules{.uses_expected = settings_.uses_expected,
                     .is_compiled = kind != SourceKind::Assembly && kind != SourceKind::CodeObject &&
                                    !settings_.builds.back()->is_prebuilt()};
    std::vector<Contestant> sides;
    std::optional<double> coverage;
    for (size_t i = 0; i < compiled_.size(); ++i) {
      Contestant& side = sides.emplace_back(contestant(i));
      if (compiled_[i].crash) continue;
      const LoadedKernel kernel = find_kernel(compiled_[i].code, case_.kernel);
      heading_.kernel = kernel.kernel->name;
      side.subject = std::make_unique<Subject>(kernel, launch, run);
      side.evidence = examine(*side.subject, is_xnack_on(request_.target, *kernel.code));
      coverage = side.subject->coverage();
      if (std::ranges::any_of(launch.buffers, is_float, &Buffer::type)) {
        rules.floats_may_vary |=
            settings_.builds[i]->floats_may_vary(request_, compiled_[i].module, kernel.kernel->symbol);
      }
    }
    Result result = heading_;
    result.coverage = coverage;
    decide(result, sides, launch, rules);
    const bool is_final = run.threads == 1 || result.verdict == Verdict::Pass;
    if (is_final && settings_.take_outputs && sides.back().finished())
      settings_.take_outputs(launch, sides.back().subject->run().buffers);
    return result;
  }

  const JudgeSettings& settings_;
  // What is known about the case so far, which every result starts from.
  Result& heading_;
  Case case_;
  CompileRequest request_;
  std::vector<Compiled> compiled_;
};

}  // namespace

std::vector<Result> judge_case(const fs::path& file, const std::optional<Target>& target,
                               const JudgeSettings& settings) {
  Result heading{.case_file = file.string(), .name = case_name(file), .target = target ? target->id() : ""};
  for (const auto& build : settings.builds) heading.builds.push_back(build->word());
  try {
    return CaseJudge(settings, heading).run(file, target);
  } catch (const Unsupported& obstacle) {
    heading.reason = obstacle.what();
  } catch (const std::exception& error) {
    const std::string message = error.what();
    heading.verdict = Verdict::Error;
    heading.reason =
        message.find(heading.case_file) != std::string::npos ? message : heading.case_file + ": " + message;
    // A case that cannot be read has no kernel name to be picked by.
    if (settings.selects && heading.kernel.empty() && !settings.selects(heading.case_file) &&
        !settings.selects(heading.name))
      return {};
  }
  return {heading};
}

}  // namespace lanediff
