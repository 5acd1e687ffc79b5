#pragma once

#include "case/case.h"
#include "code_object/code_object.h"
#include "result/finding.h"
#include "toolchain/build.h"

namespace lanediff {

using Builds = std::vector<std::shared_ptr<const Build>>;

// What one build made of a case's source.
struct Compiled {
  Module module;
  std::vector<std::shared_ptr<const CodeObject>> code;
  // Set where there is no code.
  std::optional<Finding> crash;
};

// The case's own target, else its source's, else that of code which is already built, else gfx900.
Target default_target(const Case& subject, const Builds& builds);

// Throws InputError where a build cannot be used, or none accepts the source. `is_moved` says that the case
// was written for another processor, and then an instruction that this one lacks is Unsupported.
std::vector<Compiled> compile_with_each(const Builds& builds, const CompileRequest& request, bool in_parallel,
                                        bool is_moved = false);

}  // namespace lanediff
