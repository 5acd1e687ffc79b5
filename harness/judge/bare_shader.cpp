#include "judge/bare_shader.h"

#include "case/number.h"
#include "judge/bare_kernels.h"
#include "judge/launch_finder.h"
#include "judge/launch_results.h"
#include "judge/saved_launch.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/shader/binding.h"
#include "toolchain/shader/kernel_abi.h"
#include "toolchain/shader/random_launch.h"
#include "toolchain/shader/stated_launch.h"
#include "toolchain/shader_source.h"

namespace lanediff {
namespace {

// It takes longer to start than a hundred launches take to judge.
constexpr unsigned kLaunchesOnLavapipe = 2;

Bytes word_of(u32 value) {
  Bytes bytes;
  append_element(bytes, value, sizeof value);
  return bytes;
}

// The likeliest first. A local size that only a constant gives is 1 by default, which few shaders are meant
// for.
std::vector<ShaderCase> shapes_of(const Case& subject, const Target& target, const JudgeSettings& settings) {
  Specialization stated = subject.shader.specialization;
  stated.entry_point = subject.kernel;
  const Shader shader = load_shader({.source = subject.source,
                                     .flags = subject.flags,
                                     .flags_folder = subject.file.parent_path(),
                                     .specialization = stated});
  const Hints hints = hints_for(subject, settings, shader.entry_point, shader.entry_point);
  for (const auto& [id, value] : hints.constants) {
    if (shader.constant_defaults.contains(id)) stated.constants.emplace(id, word_of(value));
  }
  if (hints.block) specialize_local_size(shader, *hints.block, stated);
  const std::optional<u32> width = shader.local_size_ids[0];
  const bool is_open = width && !stated.constants.contains(*width);
  Dim3 block = shader.local_size;
  for (size_t axis = 0; axis < block.size(); ++axis) {
    if (const std::optional<u32> id = shader.local_size_ids[axis])
      block[axis] = shader.constant_defaults.at(*id);
  }
  std::vector<u32> widths{block[0]};
  if (is_open && block[0] == 1) widths = {64, 32, 256, 1};
  std::vector<u32> subgroup_sizes{subject.shader.subgroup_size};
  // Many are written for one size. A case says which.
  if (shader.uses_subgroups && subject.file == subject.source && default_wave_size(target) == 32)
    subgroup_sizes.push_back(32);
  std::vector<ShaderCase> all;
  for (const u32 one : widths) {
    if (one != block[0] && one * volume(block) > kMaxBlockVolume) continue;
    for (const u32 subgroup_size : subgroup_sizes) {
      ShaderCase& shape = all.emplace_back(subject.shader);
      shape.subgroup_size = subgroup_size;
      shape.specialization = stated;
      specialize_local_size(shader, {one, block[1], block[2]}, shape.specialization);
    }
  }
  return all;
}

class ShaderJudge {
 public:
  explicit ShaderJudge(const CompiledCase& compiled_case)
      : compiled_case_(compiled_case),
        settings_(compiled_case.settings()),
        shader_(*compiled_case.shader()),
        places_(compiled_case.subject().shader),
        launches_(compiled_case, shader_.entry_point) {}

  Result run() && {
    if (shader_.uses_buffer_references) throw Unsupported("a shader with buffer references needs a case");
    // A driver shows no IR.
    if (settings_.device.kind != DeviceKind::Vulkan) judge_inferred();
    if (launches_.is_empty()) judge_random();
    Result result = launches_.result();
    add_advice(result, inference_);
    offer_case(compiled_case_, shader_.entry_point, deciding_, settings_.is_only_task, result, places_);
    return result;
  }

 private:
  void judge(const Launch& stated, std::string_view origin) {
    if (launches_.is_settled() || (settings_.take_outputs && !launches_.is_empty())) return;
    if (settings_.inspect_launch) settings_.inspect_launch(stated);
    if (launches_.add({.launch = bind_launch(shader_, places_, stated, compiled_case_.request().target),
                       .origin = Origin::Inferred,
                       .wants_second_opinion = judged_++ < kLaunchesOnLavapipe},
                      Detail{"launch", fmt::format("{}: {}", origin, describe_launch(stated))}))
      deciding_ = stated;
  }

  void judge_inferred() {
    const LaunchFinder finder(compiled_case_);
    if (!finder.has_ir()) return;
    inference_ = finder.find(pair_kernels(compiled_case_).at(0), 0);
    for (auto& [launch, is_checked] : inference_.launches) {
      if (!is_checked) continue;
      const Bytes push_constants = inputs_of(shader_, launch).push_constants.bytes;
      judge(stated_launch(shader_, launch.grid, std::move(launch.buffers), push_constants, places_),
            "inferred");
    }
  }

  void judge_random() {
    for (unsigned seed = 0; seed < kRandomLaunches && launches_.wants_more(); ++seed) {
      const Launch stated = random_launch(shader_, seed, places_);
      judge(stated, "random inputs");
      // Whole numbers hide every fault of rounding. But drivers may round as they like.
      if (settings_.device.kind == DeviceKind::Vulkan) continue;
      if (const std::optional<Launch> fractions = with_fractions(stated)) judge(*fractions, "random inputs");
    }
  }

  const CompiledCase& compiled_case_;
  const JudgeSettings& settings_;
  const Shader& shader_;
  ShaderCase places_;
  LaunchResults launches_;
  Inference inference_;
  Launch deciding_;
  unsigned judged_ = 0;
};

}  // namespace

std::vector<Result> judge_bare_shader(const Case& subject, const std::optional<Target>& target,
                                      const JudgeSettings& settings, Result& heading) {
  std::vector<Result> first;
  for (const ShaderCase& shape :
       shapes_of(subject, target ? *target : default_target(subject, settings.builds), settings)) {
    Case specialized = subject;
    specialized.shader = shape;
    const CompiledCase compiled_case(std::move(specialized), target, settings, heading);
    if (compiled_case.compiled().back().crash) return judge_bare_kernels(compiled_case);
    if (!is_selected(settings, heading, heading.kernel)) return {};
    Result result = ShaderJudge(compiled_case).run();
    if (result.verdict != Verdict::Undecided || settings.take_outputs) return {result};
    if (first.empty()) first = {std::move(result)};
  }
  return first;
}

}  // namespace lanediff
