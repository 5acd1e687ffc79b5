#include "judge/bare_shader.h"

#include "judge/launch_results.h"
#include "judge/saved_launch.h"
#include "shader/binding.h"
#include "shader/seeded_launch.h"

namespace lanediff {

Result judge_bare_shader(const Trial& trial) {
  const JudgeSettings& settings = trial.settings();
  const Shader& shader = *trial.shader();
  ShaderCase places;

  LaunchResults launches(trial, shader.entry_point);
  Launch deciding;
  for (unsigned seed = 0; seed < kSeededLaunches && launches.wants_more(); ++seed) {
    Launch stated = seeded_launch(shader, seed, places);
    if (settings.inspect_launch) settings.inspect_launch(stated);
    if (launches.add({bind_launch(shader, places, stated, trial.request().target), Origin::Inferred},
                     Detail{"launch", "seeded: " + describe_launch(stated)}))
      deciding = std::move(stated);
    if (settings.take_outputs) break;
  }

  Result result = launches.result();
  offer_case(trial, shader.entry_point, deciding, settings.is_only_task, result, places);
  return result;
}

}  // namespace lanediff
