#pragma once

#include "toolchain/job.h"

// One route for each kind of source. Each is cached, and throws InputError for a missing file or tool.
namespace lanediff {

// .ll, .bc and .mir.
Module compile_ir(const Job& job);
// The second half of the route from a shader, and of an llc's from HIP or OpenCL.
Module compile_front_end_ir(const Job& job, const fs::path& ir, std::string_view default_level = "3");
// HIP and OpenCL C.
Module compile_source(const Job& job);
// What the front end of that route writes before any pass has run, in Module::ir.
Module unoptimised_ir(const Job& job);
// GLSL and SPIR-V. Module::ir is an ordinary kernel, with the arguments of shader/kernel_abi.h.
Module compile_shader(const Job& job);
// The job for the clang that reads the source: the build's own, or the one chosen for its llc.
Job front_end_of(const Job& job);
Module assemble(const Job& job);

// The command that makes an object of this IR, short of its input and output.
text::Words backend_command(const Job& job, std::string_view ir, std::string_view default_level);

}  // namespace lanediff
