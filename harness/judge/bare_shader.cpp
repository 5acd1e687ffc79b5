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
  const auto judge = [&](const Launch& stated) {
    if (settings.inspect_launch) settings.inspect_launch(stated);
    if (launches.add({bind_launch(shader, places, stated, trial.request().target), Origin::Inferred},
                     Detail{"launch", "seeded: " + describe_launch(stated)}))
      deciding = stated;
  };
  for (unsigned seed = 0; seed < kSeededLaunches && launches.wants_more(); ++seed) {
    const Launch stated = seeded_launch(shader, seed, places);
    judge(stated);
    if (settings.take_outputs) break;
    // Whole numbers hide every fault of rounding. But drivers may round as they like.
    if (launches.is_settled() || settings.device.kind == DeviceKind::Vulkan) continue;
    if (const std::optional<Launch> fractions = with_fractions(stated)) judge(*fractions);
  }

  Result result = launches.result();
  offer_case(trial, shader.entry_point, deciding, settings.is_only_task, result, places);
  return result;
}

}  // namespace lanediff
