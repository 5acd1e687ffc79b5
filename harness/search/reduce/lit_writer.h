#pragma once

#include "bisect/ir_compiler.h"
#include "result/bisection.h"

// Tests in the style of llvm/test/CodeGen/AMDGPU. As LLVM does before a fix, they check for what the faulty
// compiler gives, so that the fix shows as a change of their CHECK lines.
namespace lanediff {

// `fault` says in a line what is wrong.
std::string lit_test_from_ir(const IrCompiler& compiler, const fs::path& kernel, const std::string& fault);

// Runs the culprit alone. Nothing unless that is a machine pass, and does by itself what it did in the
// pipeline.
std::optional<std::string> lit_test_from_mir(const IrCompiler& compiler, const PassBisection& passes,
                                             const std::string& fault);

}  // namespace lanediff
