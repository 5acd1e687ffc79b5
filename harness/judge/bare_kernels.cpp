#include "judge/bare_kernels.h"

#include "infer/calling_kernels.h"
#include "judge/bare_shader.h"
#include "judge/captures.h"
#include "judge/crew.h"
#include "judge/launch_finder.h"
#include "judge/launch_results.h"
#include "judge/saved_launch.h"
#include "support/error.h"

namespace lanediff {
namespace {

// A calling kernel goes by its function's name.
std::string shown_name(const Trial& trial, const Kernel& kernel) {
  const bool is_caller =
      trial.subject().source != trial.subject().file && kernel.name.ends_with(kCallerSuffix);
  return kernel.name.substr(0, kernel.name.size() - (is_caller ? kCallerSuffix.size() : 0));
}

Result result_of_crash(const Trial& trial) {
  LaunchEvidence launch;
  for (const Compiled& compiled : trial.compiled()) {
    BuildEvidence& build = launch.builds.emplace_back();
    if (compiled.crash) build.findings = {*compiled.crash};
  }
  return decided(trial.heading(), {.question = question_of(trial.settings()), .launches = {launch}});
}

// Judges one kernel on its captured launches, then on inferred ones.
class KernelJudge {
 public:
  KernelJudge(const Trial& trial, const KernelPair& pair, const LaunchFinder& finder)
      : trial_(trial), pair_(pair), finder_(finder), launches_(trial, pair.name) {}

  Result run(const std::vector<fs::path>& captures, bool is_only) && {
    for (const fs::path& file : captures)
      judge(std::move(*load_case(file).launch), Origin::Captured, false, "captured in " + file.string());
    for (size_t attempt = 0; attempt < finder_.attempts() && !launches_.is_settled(); ++attempt) {
      judge_inferred(finder_.find(pair_, attempt));
      if (!launches_.wants_more() || trial_.settings().take_outputs) break;
    }
    if (launches_.is_empty())
      throw Unsupported("no launch was found that the kernel runs cleanly on: {}", obstacle_);
    Result result = launches_.result();
    result.kernel = shown_name(trial_, pair_.kernel());
    if (result.verdict == Verdict::Undecided && !obstacle_.empty() && result.reason_code != Reason::NoOracle)
      result.launch_details.push_back({"search", "met an obstacle: " + obstacle_});
    offer_case(trial_, pair_.name, deciding_, is_only, result);
    return result;
  }

 private:
  void judge(Launch launch, Origin origin, bool is_scouted, std::string about) {
    if (launches_.is_settled()) return;
    if (trial_.settings().inspect_launch) trial_.settings().inspect_launch(launch);
    if (launches_.add({launch, origin, is_scouted}, Detail{"launch", std::move(about)}))
      deciding_ = std::move(launch);
  }

  void judge_inferred(Inference inference) {
    if (!inference.obstacle.empty()) obstacle_ = inference.obstacle;
    if (trial_.settings().take_outputs && inference.launches.size() > 1) inference.launches.resize(1);
    for (auto& [launch, is_checked] : inference.launches) {
      std::string about = "inferred: " + describe_launch(launch);
      judge(std::move(launch), finder_.has_ir() ? Origin::Inferred : Origin::Guessed, is_checked,
            std::move(about));
    }
  }

  const Trial& trial_;
  const KernelPair& pair_;
  const LaunchFinder& finder_;
  LaunchResults launches_;
  Launch deciding_;
  std::string obstacle_;
};

Result judge_kernel(const Trial& trial, const KernelPair& pair, const LaunchFinder& finder,
                    const std::vector<fs::path>& captures, bool is_only) try {
  for (size_t side = 0; side < pair.sides.size(); ++side) {
    if (pair.sides[side].kernel == nullptr && !trial.compiled()[side].crash)
      throw Unsupported("only {} has this kernel", side == 0 ? "AFTER" : "BEFORE");
  }
  return KernelJudge(trial, pair, finder).run(captures, is_only);
} catch (const std::exception&) {
  Result heading = trial.heading();
  heading.kernel = shown_name(trial, pair.kernel());
  heading.launches = 0;
  return result_of_exception(heading);
}

}  // namespace

std::vector<Result> judge_bare_kernels(const Trial& trial) {
  const JudgeSettings& settings = trial.settings();
  const auto is_picked = [&](const std::string& kernel) {
    return is_selected(settings, trial.heading(), kernel);
  };
  // Any kernel of the file may be the one that the compiler crashed on, so a filter by kernel cannot excuse
  // it.
  if (trial.compiled().back().crash)
    return is_picked("") || settings.project_captures || settings.is_only_task
               ? std::vector{result_of_crash(trial)}
               : std::vector<Result>{};

  if (trial.shader() != nullptr)
    return is_picked(trial.heading().kernel) ? std::vector{judge_bare_shader(trial)} : std::vector<Result>{};

  const std::vector<KernelPair> all = pair_kernels(trial);
  if (all.empty() && trial.compiled().front().crash && is_picked(""))
    throw Unsupported("it has no kernel, and {}", trial.compiled().front().crash->message);
  if (all.empty() && !settings.project_captures && is_picked("")) throw Unsupported("it has no kernel");
  std::vector<const KernelPair*> pairs;
  std::vector<std::vector<fs::path>> captures;
  for (const KernelPair& pair : all) {
    const Kernel& kernel = pair.kernel();
    std::vector<fs::path> claimed =
        settings.project_captures ? settings.project_captures->claim(kernel) : std::vector<fs::path>{};
    if (!is_picked(shown_name(trial, kernel)) && !is_picked(kernel.symbol)) continue;
    pairs.push_back(&pair);
    captures.push_back(std::move(claimed));
  }
  if (pairs.empty()) return {};

  if (settings.take_outputs && pairs.size() > 1)
    throw InputError("it has {} kernels, and only one can be printed: pick it with --filter", pairs.size());
  const LaunchFinder finder(trial);
  std::vector<Result> results(pairs.size());
  Crew alone(0);
  (settings.crew != nullptr ? *settings.crew : alone).for_each(pairs.size(), [&](size_t i) {
    results[i] =
        judge_kernel(trial, *pairs[i], finder, captures[i], settings.is_only_task && pairs.size() == 1);
  });
  return results;
}

std::vector<InferredCase> infer_cases(const Case& bare, const std::optional<Target>& target,
                                      JudgeSettings settings) {
  std::vector<InferredCase> cases;
  size_t failing = 0;
  settings.crew = nullptr;
  settings.take_case = [&](const Case& subject, const Result& result) {
    const bool fails = exit_code({&result, 1}) == 1;
    cases.insert(fails ? cases.begin() + static_cast<i64>(failing++) : cases.end(), {subject, result});
  };
  const std::vector<Result> results = judge_case(bare, target, settings);
  if (!cases.empty()) return cases;
  if (results.empty()) throw InputError("{}: no kernel is selected", bare.file.string());
  const Result& first = results.front();
  throw InputError("{}: no launch could be inferred: {}", bare.file.string(),
                   first.reason ? *first.reason : first.findings.front().message);
}

}  // namespace lanediff
