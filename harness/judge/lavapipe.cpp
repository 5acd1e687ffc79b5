#include "judge/lavapipe.h"

#include "devices/vulkan_device.h"
#include "judge/oracle.h"
#include "judge/vulkan_latitude.h"
#include "toolchain/shader/kernel_abi.h"

namespace lanediff {
namespace {

using End = ReferenceRun::End;

// After this many turns in all, lavapipe leaves an invocation's loops without a word.
constexpr u64 kLoopLimit = 65535;

bool writes_unexpected_values(const Shader& shader, const Launch& launch) {
  const ShaderInputs inputs = inputs_of(shader, launch);
  std::vector<bool> may_change(launch.buffers.size(), true);
  auto buffer = inputs.buffers.begin();
  for (const ShaderBinding& binding : shader.bindings) {
    for (u32 i = 0; i < binding.count; ++i) may_change[*buffer++] = !binding.is_read_only;
  }
  for (size_t i = 0; i < may_change.size(); ++i) {
    if (may_change[i] && !launch.buffers[i].expected) return true;
  }
  return false;
}

bool is_asked(const CompiledCase& compiled_case, const Launch& launch, const ReferenceRun* of_ir) {
  const Shader* shader = compiled_case.shader();
  return shader != nullptr && !shader->uses_subgroups && of_ir != nullptr && of_ir->end != End::Undefined &&
         writes_unexpected_values(*shader, launch);
}

// Throws InputError and Unsupported.
std::vector<Bytes> run_on_lavapipe(const CompiledCase& compiled_case, const Launch& launch) {
  const DeviceSettings settings{.kind = DeviceKind::Vulkan,
                                .time_limit = compiled_case.settings().device.time_limit};
  DeviceRun run = run_on_vulkan(VulkanDriver::named("lvp"), *compiled_case.shader(), launch, 0, settings);
  if (run.end != DeviceRun::End::Finished) throw std::runtime_error(run.message);
  return std::move(run.outputs.front());
}

}  // namespace

LavapipeOpinion::LavapipeOpinion(const CompiledCase& compiled_case, const Launch& launch,
                                 const ReferenceRun* of_ir, bool is_wanted)
    : of_ir_(of_ir) {
  if (!is_asked(compiled_case, launch, of_ir) || (!is_wanted && of_ir->finished())) return;
  std::vector<Bytes> outputs;
  try {
    outputs = run_on_lavapipe(compiled_case, launch);
  } catch (const std::runtime_error& obstacle) {
    remark_ = fmt::format("gave nothing: {}", obstacle.what());
    return;
  }
  const Shader& shader = *compiled_case.shader();
  is_exact_ = !shader.uses_floats && !shader.uses_atomics && of_ir->end != End::StepLimit &&
              of_ir->steps < kLoopLimit;
  if (of_ir->finished()) {
    hold_against_ir(shader, launch, outputs);
  } else {
    stand_in(launch, std::move(outputs));
  }
}

void LavapipeOpinion::hold_against_ir(const Shader& shader, const Launch& launch,
                                      const std::vector<Bytes>& outputs) {
  remark_ = "agrees with RADV's IR";
  for (size_t i = 0; i < outputs.size() && !dissent_; ++i) {
    const Buffer& buffer = launch.buffers[i];
    if (buffer.expected) continue;
    const Difference beyond = compare_elements(buffer.type, of_ir_->buffers[i], outputs[i], kVulkanTolerance);
    const Difference wrong = Oracle(*of_ir_, i, buffer).assess(outputs[i]).wrong.where([&](u64 element) {
      return beyond.has(element);
    });
    if (!wrong) continue;
    remark_ = "differs from RADV's IR";
    const char* cause = is_exact_ ? "the shader does something undefined, or one of the two drivers is wrong"
                        : shader.uses_floats || shader.uses_atomics ? "Vulkan may allow both"
                                                                    : "lavapipe cuts long loops short";
    dissent_ = Finding{
        .rule = "lavapipe",
        .argument = buffer.name,
        .message = fmt::format("lavapipe and RADV's IR differ in {}, first in [{}] with {} and {}: {}",
                               share_of_buffer(buffer, wrong.count), wrong.first,
                               element_text(buffer.type, outputs[i], wrong.first),
                               element_text(buffer.type, of_ir_->buffers[i], wrong.first), cause)};
  }
}

// Where lavapipe's values are not the only right ones, they can clear a build but not convict it.
void LavapipeOpinion::stand_in(const Launch& launch, std::vector<Bytes> outputs) {
  remark_ = fmt::format("is the only reference: {}", of_ir_->message);
  ReferenceRun& run = stand_in_.emplace(ReferenceRun{.buffers = std::move(outputs), .is_contended = true});
  run.undefined.resize(run.buffers.size());
  run.approximations.resize(run.buffers.size());
  for (size_t i = 0; i < run.buffers.size(); ++i) {
    run.unsettled.emplace_back(is_exact_ ? 0 : run.buffers[i].size(), true);
    run.has_stored |= run.buffers[i] != launch.buffers[i].initial;
  }
}

void LavapipeOpinion::add_to(LaunchEvidence& evidence, std::vector<Detail>& details) const {
  if (remark_) details.push_back({"lavapipe", *remark_});
  if (!dissent_) return;
  // A build that follows its IR is not at fault, but nothing then says that its values are right.
  if (is_exact_) {
    evidence.obstacle = {Reason::BuildsMayDiffer, dissent_->message};
  } else {
    evidence.builds.back().notes.push_back(*dissent_);
  }
}

}  // namespace lanediff
