#pragma once

#include "judge/judge.h"
#include "toolchain/shader/shader.h"

namespace lanediff {

// For a shader, specialises the request and gives the case the launch of the kernel that wraps the shader.
// Null for any other source. Throws InputError and Unsupported.
std::shared_ptr<const Shader> prepare_shader(Case& subject, CompileRequest& request);

// Names the entry point. Throws Unsupported where the case is for subgroups that AMD's waves are not.
void head_shader_result(Result& heading, const Shader& shader, const ShaderCase& stated, const Target& target,
                        const JudgeSettings& settings);

}  // namespace lanediff
