#include "judge/bare_kernels.h"

#include "infer/calling_kernels.h"
#include "judge/bare_shader.h"
#include "judge/captures.h"
#include "judge/coverage.h"
#include "judge/crew.h"
#include "judge/launch_finder.h"
#include "judge/saved_launch.h"
#include "judge/tally.h"
#include "judge/verdict.h"
#include "reference/reference.h"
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
  std::vector<Contestant> sides;
  sides.reserve(trial.compiled().size());
  for (size_t i = 0; i < trial.compiled().size(); ++i) sides.push_back(trial.contestant(i));
  Result result = trial.heading();
  decide(result, sides, {}, {});
  return result;
}

// Judges one kernel on its captured launches, then on inferred ones.
class KernelJudge {
 public:
  KernelJudge(const Trial& trial, const KernelPair& pair, const LaunchFinder& finder)
      : trial_(trial), pair_(pair), finder_(finder), heading_(trial.heading()) {
    heading_.kernel = shown_name(trial, pair.kernel());
    heading_.launches = 0;
  }

  Result run(const std::vector<fs::path>& captures, bool is_only) && {
    try {
      require_both_sides();
      for (const fs::path& file : captures) {
        if (!tally_.is_settled()) judge_capture(file);
      }
      for (size_t attempt = 0; attempt < finder_.attempts() && !tally_.is_settled(); ++attempt) {
        judge_inferred(finder_.find(pair_, attempt));
        if (tally_.is_decided() || trial_.settings().take_outputs) break;
      }
      return conclude(is_only);
    } catch (const std::exception&) {
      return result_of_exception(heading_);
    }
  }

 private:
  void require_both_sides() const {
    for (size_t side = 0; side < pair_.sides.size(); ++side) {
      if (pair_.sides[side].kernel == nullptr && !trial_.compiled()[side].crash)
        throw Unsupported("only {} has this kernel", side == 0 ? "AFTER" : "BEFORE");
    }
  }

  Result judge(const Launch& launch) const {
    if (trial_.settings().inspect_launch) trial_.settings().inspect_launch(launch);
    return judge_launch(trial_, pair_.name, launch, 1);
  }

  void judge_capture(const fs::path& file) {
    Launch launch = *load_case(file).launch;
    Result result = judge(launch);
    // A real program made this launch, so builds that agree on it are worth more than the kernel's fault.
    const bool is_undefined =
        result.reference && result.reference->outcome == ReferenceReport::Outcome::Undefined;
    if (result.verdict == Verdict::Undecided && is_undefined && pair_.sides.size() == 2) {
      const ReferenceRun unasked{.end = ReferenceRun::End::Unknown, .message = *result.reason};
      if (Result plain = judge_launch(trial_, pair_.name, launch, 1, &unasked);
          plain.verdict == Verdict::Pass)
        result = std::move(plain);
    }
    // No inferred launch may stand in for one that the user gave.
    result.is_beyond_device |= result.verdict == Verdict::Undecided && !has_stored_nothing(result);
    result.launch_details.push_back({"launch", "captured in " + file.string()});
    tally_.add(std::move(result), std::move(launch));
  }

  void judge_inferred(Inference inference) {
    if (!inference.obstacle.empty()) obstacle_ = inference.obstacle;
    if (trial_.settings().take_outputs && inference.launches.size() > 1) inference.launches.resize(1);
    for (InferredLaunch& inferred : inference.launches) {
      if (tally_.is_settled()) return;
      Result result = judge(inferred.launch);
      const bool is_cleared =
          result.reference && result.reference->outcome == ReferenceReport::Outcome::Defined;
      if (!inferred.is_checked && !is_cleared) doubt_faults(result, finder_.has_ir(), inference.obstacle);
      result.launch_details.push_back({"launch", "inferred: " + describe_launch(inferred.launch)});
      tally_.add(std::move(result), std::move(inferred.launch));
    }
  }

  Result conclude(bool is_only) {
    if (tally_.is_empty())
      throw Unsupported("no launch was found that the kernel runs cleanly on: {}", obstacle_);
    Result result = tally_.result();
    result.kernel = heading_.kernel;
    if (has_stored_nothing(result) && !obstacle_.empty())
      *result.reason += "; another launch was given up: " + obstacle_;
    settle_coverage(result, trial_, pair_.name);
    offer_case(trial_, pair_.name, tally_.deciding_launch(), is_only, result);
    return result;
  }

  const Trial& trial_;
  const KernelPair& pair_;
  const LaunchFinder& finder_;
  Result heading_;
  Tally tally_;
  std::string obstacle_;
};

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
        KernelJudge(trial, *pairs[i], finder).run(captures[i], settings.is_only_task && pairs.size() == 1);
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
