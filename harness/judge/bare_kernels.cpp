#include "judge/bare_kernels.h"

#include "judge/captures.h"
#include "judge/launch_finder.h"
#include "judge/launch_results.h"
#include "judge/parallel_for.h"
#include "judge/saved_launch.h"
#include "result/report.h"
#include "support/error.h"
#include "support/temporary_name.h"

namespace lanediff {
namespace {

// Judges one kernel on its captured launches, then on inferred ones.
class KernelJudge {
 public:
  KernelJudge(const CompiledCase& compiled_case, const KernelPair& pair, const LaunchFinder& finder)
      : compiled_case_(compiled_case), pair_(pair), finder_(finder), launches_(compiled_case, pair.name) {}

  Result run(const std::vector<fs::path>& captures, bool is_only) && {
    for (const fs::path& file : captures)
      judge(std::move(*load_case(file).launch), Origin::Captured, false,
            is_temporary(file) ? "captured from the program" : "captured in " + file.string());
    const size_t attempts = compiled_case_.settings().infers_launches ? finder_.attempts() : 0;
    for (size_t attempt = 0; attempt < attempts && !launches_.is_settled(); ++attempt) {
      judge_inferred(finder_.find(pair_, attempt));
      if (!launches_.wants_more() || compiled_case_.settings().take_outputs) break;
    }
    if (launches_.is_empty()) {
      const std::string why =
          fmt::format("no launch was found that the kernel runs cleanly on: {}{}{}{}{}", obstacle_,
                      idle_hint_.empty() ? "" : "; ", idle_hint_, advice_.empty() ? "" : "; ", advice_);
      launches_.add_obstacle({Reason::Unsupported, why}, {"launch", "none was found"});
      Result result = launches_.result();
      if (!is_fault(result.verdict)) throw Unsupported("{}", why);
      result.kernel = shown_name(compiled_case_, pair_.kernel());
      result.launches = 0;
      return result;
    }
    Result result = launches_.result();
    result.kernel = shown_name(compiled_case_, pair_.kernel());
    add_advice(result, {.obstacle = obstacle_, .advice = advice_, .idle_hint = idle_hint_});
    offer_case(compiled_case_, pair_.name, deciding_, is_only, result);
    return result;
  }

 private:
  void judge(Launch launch, Origin origin, bool is_scouted, std::string about) {
    if (launches_.is_settled()) return;
    if (compiled_case_.settings().inspect_launch) compiled_case_.settings().inspect_launch(launch);
    if (launches_.add({launch, origin, is_scouted}, Detail{"launch", std::move(about)}))
      deciding_ = std::move(launch);
  }

  void judge_inferred(Inference inference) {
    if (!inference.obstacle.empty()) obstacle_ = inference.obstacle;
    if (advice_.empty()) advice_ = inference.advice;
    idle_hint_ = inference.idle_hint;
    if (compiled_case_.settings().take_outputs && inference.launches.size() > 1) inference.launches.resize(1);
    for (auto& [launch, is_checked] : inference.launches) {
      std::string about = "inferred: " + describe_launch(launch);
      judge(std::move(launch), finder_.has_ir() ? Origin::Inferred : Origin::Guessed, is_checked,
            std::move(about));
    }
  }

  const CompiledCase& compiled_case_;
  const KernelPair& pair_;
  const LaunchFinder& finder_;
  LaunchResults launches_;
  Launch deciding_;
  std::string obstacle_;
  std::string advice_;
  std::string idle_hint_;
};

Result judge_kernel(const CompiledCase& compiled_case, const KernelPair& pair, const LaunchFinder& finder,
                    const std::vector<fs::path>& captures, bool is_only) try {
  for (size_t side = 0; side < pair.sides.size(); ++side) {
    if (pair.sides[side].kernel == nullptr && !compiled_case.compiled()[side].crash)
      throw Unsupported("only {} has this kernel", side == 0 ? "AFTER" : "BEFORE");
  }
  return KernelJudge(compiled_case, pair, finder).run(captures, is_only);
} catch (const std::exception&) {
  Result heading = compiled_case.heading();
  heading.kernel = shown_name(compiled_case, pair.kernel());
  heading.launches = 0;
  return result_of_exception(heading);
}

}  // namespace

Result result_of_crash(const CompiledCase& compiled_case) {
  LaunchEvidence launch;
  for (const Compiled& compiled : compiled_case.compiled()) {
    BuildEvidence& build = launch.builds.emplace_back();
    if (compiled.crash) build.findings = {*compiled.crash};
  }
  return decided(compiled_case.heading(),
                 {.question = question_of(compiled_case.settings()), .launches = {launch}});
}

std::vector<Result> judge_bare_kernels(const CompiledCase& compiled_case) {
  const JudgeSettings& settings = compiled_case.settings();
  const auto is_picked = [&](const std::string& kernel) {
    return is_selected(settings, compiled_case.heading(), kernel);
  };
  const auto has_picked = [&](const auto& code) {
    return std::ranges::any_of(
        code->kernels(), [&](const Kernel& one) { return is_picked(one.name) || is_picked(one.symbol); });
  };
  if (compiled_case.compiled().back().crash)
    return may_hold_selected(settings, compiled_case.heading()) ||
                   std::ranges::any_of(compiled_case.compiled().front().code, has_picked)
               ? std::vector{result_of_crash(compiled_case)}
               : std::vector<Result>{};

  const std::vector<KernelPair> all = pair_kernels(compiled_case);
  if (all.empty() && compiled_case.compiled().front().crash && is_picked(""))
    throw Unsupported("it has no kernel, and {}", compiled_case.compiled().front().crash->message);
  if (all.empty() && !settings.project_captures && is_picked("")) throw Unsupported("it has no kernel");
  // A case with hints may name one.
  const std::optional<std::string>& named = compiled_case.subject().kernel;
  const Kernel* wanted = named ? find_kernel(compiled_case.compiled().back().code, named).kernel : nullptr;
  std::vector<const KernelPair*> pairs;
  std::vector<std::vector<fs::path>> captures;
  for (const KernelPair& pair : all) {
    const Kernel& kernel = pair.kernel();
    std::vector<fs::path> claimed =
        settings.project_captures ? settings.project_captures->claim(kernel) : std::vector<fs::path>{};
    if (!is_picked(shown_name(compiled_case, kernel)) && !is_picked(kernel.symbol)) continue;
    if (settings.only_kernels && !settings.only_kernels->contains(kernel.symbol)) continue;
    if (wanted != nullptr && kernel.symbol != wanted->symbol) continue;
    if (claimed.empty() && !settings.infers_launches) continue;
    pairs.push_back(&pair);
    captures.push_back(std::move(claimed));
  }
  if (pairs.empty()) return {};

  if (settings.take_outputs && pairs.size() > 1)
    throw InputError("it has {} kernels, and only one can be printed: pick it with --filter", pairs.size());
  const LaunchFinder finder(compiled_case);
  std::vector<Result> results(pairs.size());
  parallel_for(settings.pool, pairs.size(), [&](size_t i) {
    results[i] = judge_kernel(compiled_case, *pairs[i], finder, captures[i],
                              settings.is_only_task && pairs.size() == 1);
  });
  return results;
}

}  // namespace lanediff
