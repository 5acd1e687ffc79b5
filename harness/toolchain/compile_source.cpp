#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/clang_output.h"
#include "toolchain/compile.h"
#include "toolchain/digest.h"
#include "toolchain/failure.h"
#include "toolchain/installed.h"
#include "toolchain/linker.h"
#include "toolchain/rocm.h"

namespace lanediff {
namespace {

using text::Words;

// A clang's command line for the source, short of what to write.
class ClangRun {
 public:
  explicit ClangRun(const Job& job) : job_(job), content_(digest(read_file(job.request.source))) {
    RocmSetup rocm = set_up_rocm(job);
    libraries_ = std::move(rocm.libraries);
    words_ = job.kind == SourceKind::Hip ? hip_flags() : opencl_flags();
    text::append(words_, rocm.flags);
    text::append(words_, job.flags.for_front_end("3"));
    text::append(words_, job.flags.backend_through_clang());
    // Relocatable device code would leave the backend to a later link.
    if (job.kind == SourceKind::Hip) words_.emplace_back("-fno-gpu-rdc");
    if (job.flags.is_relocatable()) text::append(words_, {"-Xoffload-linker", "--noinhibit-exec"});
    words_.push_back(job.source());
  }

  Module make_ir(const Words& flags = {}) const {
    Module module = run_cached(key(flags.empty() ? "ir" : "unoptimised"), [&](const fs::path& scratch) {
      return with_inputs(emit_ir(scratch, flags), scratch);
    });
    module.runs = {run_with(flags, true)};
    return module;
  }

  Module make_unoptimised_ir() const {
    // The names are for messages, and for the arguments of inferred launches.
    return make_ir({"-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"});
  }

  Module make_code() const {
    Module module = run_cached(
        key("code"), [&](const fs::path& scratch) { return with_inputs(emit_code(scratch), scratch); });
    module.runs = {run_with({}, true), run_with({}, false)};
    return module;
  }

 private:
  ToolRun run_with(const Words& flags, bool makes_ir) const {
    ToolRun run{{words_.begin(), words_.end() - 1}, job_.source(), makes_ir};
    text::append(run.words, flags);
    text::append(run.words, makes_ir ? Words{"-S", "-emit-llvm"} : Words{"-c"});
    return run;
  }

  Words hip_flags() const {
    // The driver links HIP itself. Left alone, /usr/bin/clang-15 would take whichever lld is /usr/bin/lld.
    const fs::path linker_folder = fs::canonical(find_linker(&job_.compiler)).parent_path();
    return {job_.compiler.program,
            "-x",
            "hip",
            "--offload-arch=" + job_.request.target.id(),
            "--cuda-device-only",
            "--no-gpu-bundle-output",
            "-fno-crash-diagnostics",
            "-w",
            "-B" + linker_folder.string()};
  }

  Words opencl_flags() const {
    Words words = job_.clang_for_target();
    text::append(words, {"-x", "cl"});
    if (job_.compiler.release < 13) text::append(words, {"-Xclang", "-finclude-default-header"});
    return words;
  }

  CacheKey key(const std::string& product) const { return job_.cache_key(words_).add({product, content_}); }

  Words command(const fs::path& scratch, const Words& action) const {
    Words words = words_;
    text::append(words, dependency_flags(scratch / "module.d"));
    text::append(words, action);
    return words;
  }

  Module emit_ir(const fs::path& scratch, Words flags = {}) const {
    const fs::path ir = scratch / "module.ll";
    text::append(flags, {"-S", "-emit-llvm", "-o", ir});
    const Words words = command(scratch, flags);
    const ProcessResult result = run_tool(words, scratch, job_.request.time_limit);
    // Callers go on without IR that the front end cannot make, and would keep what they find so.
    if (const std::optional<std::string> fault = machine_fault_of_tool(words, result))
      throw InputError("{}: {}", job_.request.source.string(), *fault);
    std::optional<CompileFailure> failure = failure_of(words, result);
    if (!failure) failure = missing_output(words, ir);
    return failure ? Module{.failure = failure} : Module{.ir = ir};
  }

  // What the front end rejects is the source's to mend, and says nothing about the backend.
  bool is_ill_formed(const fs::path& scratch) const {
    const std::optional<CompileFailure> failure =
        emit_ir(scratch, {"-Xclang", "-disable-llvm-passes"}).failure;
    return failure && failure->kind != CompileFailure::Kind::Crashed;
  }

  Module emit_code(const fs::path& scratch) const {
    const fs::path object = scratch / "module.hsaco";
    const Words words = command(scratch, {"-c", "-mllvm", std::string(kPrintBackendInput), "-o", object});
    ProcessResult result = run_tool(words, scratch, job_.request.time_limit);
    const std::optional<std::string> ir = take_printed_module(result.output);
    Module module{.failure = failure_of(words, result)};
    if (module.failure && module.failure->kind == CompileFailure::Kind::Rejected && !ir &&
        is_ill_formed(scratch))
      module.failure->kind = CompileFailure::Kind::Unusable;
    if (!module.failure) module.failure = missing_output(words, object);
    if (!module.failure) module = link_object(object, &job_.compiler, scratch, job_.request.time_limit);
    if (ir) {
      module.ir = scratch / "module.ll";
      write_file(*module.ir, *ir);
    } else if (!module.failure) {
      module.ir = emit_ir(scratch).ir;
    }
    return module;
  }

  StepResult with_inputs(Module module, const fs::path& scratch) const {
    StepResult result{.module = std::move(module), .inputs = libraries_};
    if (std::optional<CompileFailure>& failure = result.module.failure) {
      if (text::contains(failure->message, "(Producer: '")) {
        failure->message += fmt::format("\n{} is older than the ROCm device libraries", job_.compiler.name());
      }
      return result;
    }
    const std::vector<fs::path> headers = parse_dependencies(read_file(scratch / "module.d"));
    result.inputs.insert(result.inputs.end(), headers.begin(), headers.end());
    return result;
  }

  const Job& job_;
  std::string content_;
  Words words_;
  std::vector<fs::path> libraries_;
};

// It depends on the release alone, so that both sides of a comparison choose the same.
const Compiler& choose_front_end(const Job& job) {
  const int newest =
      std::min(job.request.newest_readable_ir.value_or(job.compiler.release), job.compiler.release);
  std::vector<fs::path> clangs = find_all_installed("clang");
  // A ROCm's device libraries may be too new for any clang but its own.
  if (const fs::path own = Rocm::find(job.flags, nullptr).root / "llvm/bin/clang"; is_executable(own)) {
    clangs.insert(clangs.begin(), own);
  }
  for (const fs::path& program : clangs) {
    if (text::leading_number(text::after(program.filename().string(), "clang-")) > newest) continue;
    const Compiler& clang = Compiler::identify_installed(program);
    if (clang.release <= newest) return clang;
  }
  throw InputError("{0}: llc {1} reads the IR of clang {1} or older, and no such clang is installed",
                   job.request.source.string(), newest);
}

}  // namespace

Job front_end_of(const Job& job) {
  Job front_end{job.compiler.is_clang() ? job.compiler : choose_front_end(job), job.request, job.kind,
                job.flags};
  front_end.flags.backend.clear();
  return front_end;
}

Module unoptimised_ir(const Job& job) {
  const Job front_end = front_end_of(job);
  return ClangRun(front_end).make_unoptimised_ir();
}

Module compile_source(const Job& job) {
  if (job.compiler.is_clang()) return ClangRun(job).make_code();

  const Job front_end = front_end_of(job);
  Module module = ClangRun(front_end).make_ir();
  if (module.failure) {
    module.failure->kind = CompileFailure::Kind::Unusable;
  } else {
    const ToolRun first = module.runs.front();
    module = compile_front_end_ir(job, *module.ir);
    module.runs.insert(module.runs.begin(), first);
  }
  module.front_end = front_end.compiler.name();
  return module;
}

}  // namespace lanediff
