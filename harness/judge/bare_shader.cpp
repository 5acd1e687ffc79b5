#include "judge/bare_shader.h"

#include "judge/coverage.h"
#include "judge/saved_launch.h"
#include "judge/tally.h"
#include "shader/binding.h"
#include "shader/seeded_launch.h"

namespace lanediff {

Result judge_bare_shader(const Trial& trial) {
  const JudgeSettings& settings = trial.settings();
  const Shader& shader = *trial.shader();
  ShaderCase places;

  Tally tally;
  for (unsigned seed = 0; seed < kSeededLaunches && !tally.is_decided(); ++seed) {
    Launch stated = seeded_launch(shader, seed, places);
    if (settings.inspect_launch) settings.inspect_launch(stated);
    Result result = judge_launch(trial, shader.entry_point,
                                 bind_launch(shader, places, stated, trial.request().target), 1);
    // lavapipe, which counts no steps, does not look for undefined behaviour.
    const std::optional<ReferenceReport>& reference = result.reference;
    if (!reference || reference->outcome != ReferenceReport::Outcome::Defined || reference->steps == 0)
      doubt_faults(result, /*knows_types=*/true, "the reference did not clear it");
    result.launch_details.push_back({"launch", "seeded: " + describe_launch(stated)});
    tally.add(std::move(result), std::move(stated));
    if (settings.take_outputs) break;
  }

  Result result = tally.result();
  settle_coverage(result, trial, shader.entry_point);
  offer_case(trial, shader.entry_point, tally.deciding_launch(), settings.is_only_task, result, places);
  return result;
}

}  // namespace lanediff
