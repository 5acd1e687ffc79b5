#include "judge/bare_kernels.h"

#include "judge/verdict.h"
#include "support/error.h"

namespace lanediff {

// With nothing to launch, only a compiler's crash can be judged.
std::vector<Result> judge_bare_kernels(const Trial& trial) {
  constexpr const char* kNoLaunch = "no case says how to launch it";
  const auto is_picked = [&](const std::string& kernel) {
    return is_selected(trial.settings(), trial.heading(), kernel);
  };
  const std::vector<Compiled>& compiled = trial.compiled();
  std::vector<Result> results;
  if (std::ranges::any_of(compiled, [](const Compiled& one) { return one.crash.has_value(); })) {
    std::vector<Contestant> sides;
    for (size_t i = 0; i < compiled.size(); ++i) {
      sides.push_back(trial.contestant(i));
      if (i + 1 == compiled.size()) sides.back().evidence.obstacle = kNoLaunch;
    }
    if (is_picked("")) decide(results.emplace_back(trial.heading()), sides, {}, {});
    return results;
  }
  size_t kernels = 0;
  for (const auto& code : compiled.back().code) {
    for (const Kernel& kernel : code->kernels()) {
      ++kernels;
      if (!is_picked(kernel.name)) continue;
      results.push_back(trial.heading());
      results.back().kernel = kernel.name;
      results.back().reason = kNoLaunch;
    }
  }
  if (kernels == 0 && !trial.settings().project_captures && is_picked("")) throw Unsupported("it has no kernel");
  return results;
}

}  // namespace lanediff
