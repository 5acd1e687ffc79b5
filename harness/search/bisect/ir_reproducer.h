#pragma once

#include "bisect/failure.h"
#include "bisect/ir_compiler.h"

namespace lanediff {

// The kernel, and the device variables that the launch names.
text::Words symbols_of(const std::optional<std::string>& kernel, const Launch* launch);

// One way to compile a failing case from IR, whatever its source.
struct Route {
  std::string ir;
  // The failing build, or its clang where the build would give IR to an llc.
  std::shared_ptr<const Build> build;
  // The case's, for that IR.
  std::vector<std::string> flags;
  // Whether the IR has yet to go through a clang's optimiser.
  bool optimises = false;
};

// A failing case in terms of IR. Whether a route still shows the fault is for the caller to try.
struct IrReproducer {
  // Its kernel is a symbol, and its launch that kernel's. Its source is for the caller to set.
  Case subject;
  // The shortest comes first.
  std::vector<Route> routes;
  // What the source means, as the reference takes it.
  std::optional<fs::path> reference_ir;
  bool floats_may_vary = false;
  // What the good build, if any, made of the source.
  std::optional<Module> good_code;
  std::optional<Compiler> good_llc;

  text::Words symbols() const {
    return symbols_of(subject.kernel, subject.launch ? &*subject.launch : nullptr);
  }
  // Throws InputError for a build that compiles no IR.
  IrCompiler compiler_for(const Build& build, const std::vector<std::string>& flags,
                          const JudgeSettings& settings) const;
};

// Throws InputError where there is no IR, or the build is no compiler.
IrReproducer make_ir_reproducer(const Failure& failure, const JudgeSettings& settings);

}  // namespace lanediff
