#include "judge/compiled_shader.h"

#include "case/source_kind.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/shader/binding.h"
#include "toolchain/shader_source.h"
#include "toolchain/wave_features.h"

namespace lanediff {
namespace {

bool is_wave_size(u32 size, const Target& target) { return size == 64 || size == default_wave_size(target); }

}  // namespace

std::shared_ptr<const Shader> prepare_shader(Case& subject, CompileRequest& request) {
  if (!is_shader(subject.source)) return nullptr;
  ShaderCase& stated = subject.shader;
  stated.specialization.entry_point = subject.kernel;
  request.specialization = stated.specialization;
  Shader shader = load_shader(request);
  if (subject.launch) {
    if (stated.states_block) specialize_local_size(shader, subject.launch->block, stated.specialization);
    request.specialization = stated.specialization;
    shader = reflect_shader(std::move(shader.spirv), stated.specialization);
    subject.launch = bind_launch(shader, stated, std::move(*subject.launch), request.target);
  }
  // Its expected values may hold only for its own size. The case's flags and the build's can still choose
  // another.
  if (shader.uses_subgroups && has_feature(request.target, Feature::Wave32) &&
      is_wave_size(stated.subgroup_size, request.target))
    request.flags.insert(request.flags.begin(), "-mattr=" + wave_feature(stated.subgroup_size));
  return std::make_shared<Shader>(std::move(shader));
}

void head_shader_result(Result& heading, const Shader& shader, const ShaderCase& stated, const Target& target,
                        const JudgeSettings& settings) {
  heading.kernel = shader.entry_point;
  if (settings.device.kind == DeviceKind::Vulkan) {
    heading.target.clear();
  } else if (shader.uses_subgroups && !is_wave_size(stated.subgroup_size, target)) {
    throw Unsupported("the case is for subgroups of {}, and an llc's have {} lanes", stated.subgroup_size,
                      has_feature(target, Feature::Wave32) ? "32 or 64" : "64");
  }
}

void require_builds_for_device(const JudgeSettings& settings) {
  const bool is_on_vulkan = settings.device.kind == DeviceKind::Vulkan;
  for (const auto& build : settings.builds) {
    if (is_on_vulkan && build->vulkan_driver() == nullptr) {
      throw InputError(
          "{}: on --device vulkan the driver compiles the shader, so name a driver, such as "
          "vulkan:lvp; without --device, this build's code runs on the emulator",
          build->word());
    }
    if (!is_on_vulkan && build->vulkan_driver() != nullptr)
      throw InputError("{}: a driver runs its own code, so add --device vulkan", build->word());
  }
}

}  // namespace lanediff
