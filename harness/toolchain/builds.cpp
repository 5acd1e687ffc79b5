#include "toolchain/builds.h"

#include <mutex>

#include "support/error.h"
#include "toolchain/compile.h"
#include "toolchain/float_flags.h"
#include "toolchain/host_program.h"
#include "toolchain/linker.h"
#include "toolchain/wave_features.h"

namespace lanediff {
namespace {

// A build whose flags say what floats may do.
class BuildWithFlags : public Build {
 public:
  bool floats_may_vary(const CompileRequest& request, const Module& module,
                       const std::string& kernel) const final {
    return float_latitude(request.source, all_flags(request), module.ir, kernel) != ir::FloatLatitude::Exact;
  }

  bool approximates_floats(const CompileRequest& request, const Module& module,
                           const std::string& kernel) const final {
    return float_latitude(request.source, all_flags(request), module.ir, kernel) ==
           ir::FloatLatitude::Approximates;
  }

  FloatFreedom float_freedom(const CompileRequest& request) const final {
    // Up to this release, the backend flushes float denormals unless told otherwise.
    constexpr int kLastFlushingRelease = 10;
    FloatFreedom freedom = freedom_of(all_flags(request));
    freedom.flushes_denormals |= reads_ir_up_to().value_or(kLastFlushingRelease + 1) <= kLastFlushingRelease;
    return freedom;
  }

 private:
  virtual Flags all_flags(const CompileRequest& request) const { return flags_of(request); }
};

class CompilerBuild final : public BuildWithFlags {
 public:
  CompilerBuild(std::string spec, const fs::path& program, text::Words flags,
                std::optional<fs::path> own_clang)
      : spec_(std::move(spec)),
        compiler_(Compiler::identify(program)),
        own_flags_(std::move(flags)),
        own_clang_program_(std::move(own_clang)) {
    // A malformed flag is reported once here, not once for each case.
    Flags().add(own_flags_, start_folder_);
  }

  const std::string& word() const override { return spec_; }
  std::string identity() const override { return compiler_.identity + source_compiler().identity; }

  std::optional<int> reads_ir_up_to() const override {
    return compiler_.is_clang() || own_clang_program_ ? std::nullopt : std::optional(compiler_.release);
  }

  Job job_for(const CompileRequest& request) const {
    const std::optional<SourceKind> kind = source_kind(request.source);
    if (!kind) {
      throw InputError(
          "{}: a source ends in .ll, .llir, .bc, .mir, .s, .amdgcn, .hip, .cpp, .cl, .comp, .spv or .hsaco",
          request.source.string());
    }
    const Flags flags = flags_for_target(request);
    if (kind == SourceKind::Hip || kind == SourceKind::OpenCl)
      return {source_compiler(), request, *kind, flags};
    const bool is_ir =
        kind == SourceKind::TextIr || kind == SourceKind::Bitcode || kind == SourceKind::MachineIr;
    return {compiler_, request, *kind, is_ir ? without_front_end(flags) : flags};
  }

  Module compile(const CompileRequest& request) const override {
    const Job job = job_for(request);
    switch (job.kind) {
      case SourceKind::TextIr:
      case SourceKind::Bitcode:
      case SourceKind::MachineIr: return compile_ir(job);
      case SourceKind::Hip:
      case SourceKind::OpenCl: return compile_source(job);
      case SourceKind::Assembly: return assemble(job);
      case SourceKind::CodeObject: return load_built_code(request.source, request.time_limit);
      case SourceKind::Glsl:
      case SourceKind::Spirv: break;
    }
    return compile_shader(job);
  }

  std::optional<fs::path> reference_ir(const CompileRequest& request, const Module& module) const override {
    const std::optional<SourceKind> kind = source_kind(request.source);
    if (kind == SourceKind::TextIr || kind == SourceKind::Bitcode || is_shader(request.source))
      return module.ir;
    if (kind != SourceKind::Hip && kind != SourceKind::OpenCl) return {};
    const Flags flags = flags_for_target(request);
    return unoptimised_ir({source_compiler(), request, *kind, flags}).ir;
  }

  std::optional<Module> host_program(const CompileRequest& request) const override {
    const Flags flags = flags_for_target(request);
    return compile_host_program({source_compiler(), request, SourceKind::Hip, flags});
  }

 private:
  Flags all_flags(const CompileRequest& request) const override {
    Flags flags = flags_of(request);
    flags.add(for_processor(own_flags_, request.target), start_folder_);
    return flags;
  }

  Flags flags_for_target(const CompileRequest& request) const {
    Flags flags = all_flags(request);
    flags.drop_target_flags(request.target);
    settle_wave_size(flags, request);
    return flags;
  }

  // With no front end, the llc's own -f flags can only be meant for it. Dropping them would hide a typing
  // error.
  Flags without_front_end(Flags flags) const {
    if (compiler_.is_clang() || own_clang_program_) return flags;
    for (const std::string& flag : own_flags_) {
      if (flag.starts_with("-f") && flags.has_front_end_flag({flag})) flags.backend.push_back(flag);
    }
    return flags;
  }

  const Compiler& source_compiler() const {
    if (!own_clang_program_) return compiler_;
    const std::scoped_lock lock(own_clang_mutex_);
    if (!own_clang_) own_clang_ = Compiler::identify(*own_clang_program_);
    return *own_clang_;
  }

  std::string spec_;
  Compiler compiler_;
  text::Words own_flags_;
  fs::path start_folder_ = fs::current_path();
  std::optional<fs::path> own_clang_program_;
  // Identified at first use, since a comparison of IR never needs it.
  mutable std::mutex own_clang_mutex_;
  mutable std::optional<Compiler> own_clang_;
};

class PrebuiltBuild final : public BuildWithFlags {
 public:
  PrebuiltBuild(std::string spec, fs::path file) : spec_(std::move(spec)), file_(std::move(file)) {}

  const std::string& word() const override { return spec_; }
  std::optional<int> reads_ir_up_to() const override { return {}; }
  bool is_prebuilt() const override { return true; }
  Module compile(const CompileRequest& request) const override {
    return load_built_code(file_, request.time_limit);
  }

 private:
  std::string spec_;
  fs::path file_;
};

}  // namespace

std::shared_ptr<const Build> make_compiler_build(const std::string& spec, const fs::path& program,
                                                 const text::Words& flags,
                                                 const std::optional<fs::path>& own_clang) {
  return std::make_shared<CompilerBuild>(spec, program, flags, own_clang);
}

std::shared_ptr<const Build> make_prebuilt_build(const std::string& spec, const fs::path& file) {
  return std::make_shared<PrebuiltBuild>(spec, file);
}

std::optional<Job> job_of(const Build& build, const CompileRequest& request) {
  const auto* compiler = dynamic_cast<const CompilerBuild*>(&build);
  return compiler != nullptr ? std::optional(compiler->job_for(request)) : std::nullopt;
}

}  // namespace lanediff
