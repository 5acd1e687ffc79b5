#pragma once

#include "toolchain/job.h"

namespace lanediff {

// A build's compiler and flags, for compiling IR many times over with nothing kept in the cache.
class IrCompiler {
 public:
  struct Output {
    std::optional<CompileFailure> failure;
    fs::path file;
    // All that the compiler printed.
    std::string log;
  };

  // `job` is the build's for a request with a source of IR.
  explicit IrCompiler(const Job& job);

  const Compiler& compiler() const { return compiler_; }
  const Flags& flags() const { return flags_; }
  std::chrono::seconds time_limit() const { return request_.time_limit; }
  // Another llc, with the same flags.
  IrCompiler by(const Compiler& llc) const;
  IrCompiler with(const text::Words& flags) const;
  // A clang's backend alone.
  IrCompiler without_optimiser() const;
  // The llc that was built along with a clang.
  std::optional<IrCompiler> own_llc() const;

  // Short of the output's name. `action` is such as -S -emit-llvm, as this compiler spells it.
  text::Words command(const fs::path& input, const text::Words& action = {}) const;
  // The command for assembly as a person would type it, short of its input and output.
  text::Words plain_command(const fs::path& input, const text::Words& flags = {}) const;
  Output run(const fs::path& input, const fs::path& output, const text::Words& action = {}) const;
  // The code object lies in the folder of `object`.
  Module link(const Output& object) const;

 private:
  Compiler compiler_;
  CompileRequest request_;
  Flags flags_;
};

// Stands in for a build with code that is already made, so that the judge can be asked about that code. The
// case's source must be the IR that says what it means.
class ReadyBuild final : public Build {
 public:
  ReadyBuild(std::shared_ptr<const Build> original, Module module, bool floats_may_vary)
      : original_(std::move(original)), module_(std::move(module)), floats_may_vary_(floats_may_vary) {}

  const std::string& word() const override { return original_->word(); }
  std::optional<int> reads_ir_up_to() const override { return original_->reads_ir_up_to(); }
  Module compile(const CompileRequest&) const override { return module_; }
  std::optional<fs::path> reference_ir(const CompileRequest& request, const Module&) const override {
    return request.source;
  }
  bool floats_may_vary(const CompileRequest&, const Module&, const std::string&) const override {
    return floats_may_vary_;
  }
  FloatFreedom float_freedom(const CompileRequest& request) const override {
    return original_->float_freedom(request);
  }

 private:
  std::shared_ptr<const Build> original_;
  Module module_;
  bool floats_may_vary_;
};

// Makes a clang run only its backend.
inline const text::Words kBackendOnly = {"-Xclang", "-disable-llvm-passes"};

}  // namespace lanediff
