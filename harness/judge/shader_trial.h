#pragma once

#include "case/case.h"
#include "shader/shader.h"
#include "toolchain/build.h"

namespace lanediff {

// For a shader, specialises the request and gives the case the launch of the kernel that wraps the shader; a
// second call changes nothing. Null for any other source. Throws InputError and Unsupported.
std::shared_ptr<const Shader> prepare_shader(Case& subject, CompileRequest& request);

}  // namespace lanediff
