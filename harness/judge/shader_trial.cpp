#include "judge/shader_trial.h"

#include "case/source_kind.h"
#include "shader/binding.h"
#include "toolchain/shader_source.h"

namespace lanediff {

std::shared_ptr<const Shader> prepare_shader(Case& subject, CompileRequest& request) {
  if (!is_shader(subject.source)) return nullptr;
  ShaderCase& stated = subject.shader;
  stated.specialization.entry_point = subject.kernel;
  request.specialization = stated.specialization;
  Shader shader = load_shader(request);
  if (subject.launch && !stated.is_bound) {
    if (stated.states_block) specialize_local_size(shader, subject.launch->block, stated.specialization);
    request.specialization = stated.specialization;
    shader = reflect_shader(std::move(shader.spirv), stated.specialization);
    subject.launch = bind_launch(shader, stated, std::move(*subject.launch), request.target);
    stated.is_bound = true;
  }
  return std::make_shared<Shader>(std::move(shader));
}

}  // namespace lanediff
