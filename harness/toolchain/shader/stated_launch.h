#pragma once

#include "toolchain/shader/shader.h"

namespace lanediff {

// A launch as a case would state it, from a buffer for each descriptor and the bytes of the push constants.
// `stated` is told the slots.
Launch stated_launch(const Shader& shader, const Dim3& grid, std::vector<Buffer> buffers,
                     std::span<const u8> push_constants, ShaderCase& stated);

}  // namespace lanediff
