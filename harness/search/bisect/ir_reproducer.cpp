#include "bisect/ir_reproducer.h"

#include "case/wave_size.h"
#include "code_object/source_name.h"
#include "ir/text/definitions.h"
#include "judge/compiled_case.h"
#include "judge/wave_sizes.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/builds.h"

namespace lanediff {
namespace {

using text::Words;

[[noreturn]] void refuse_build(const Build& build) {
  throw InputError("{}: has no passes that lanediff can run; this needs an llc, a clang or gcn",
                   build.word());
}

void require_ir(const Case& subject) {
  const std::optional<SourceKind> kind = source_kind(subject.source);
  if (kind == SourceKind::CodeObject) {
    throw InputError("{}: is already built; name the file that it was compiled from with --source",
                     subject.source.string());
  }
  if (kind == SourceKind::Assembly || kind == SourceKind::MachineIr)
    throw InputError("{}: this needs IR, HIP, OpenCL or a shader", subject.source.string());
}

// As a case file states them. A front end's flags have done their work once there is IR.
Words words_for(const Flags& flags, bool had_front_end, const std::string& default_level) {
  Words words = had_front_end ? Words{} : flags.front_end;
  if (flags.level || default_level != "2") words.push_back("-O" + flags.level.value_or(default_level));
  if (flags.code_object_version)
    words.push_back(fmt::format("-mcode-object-version={}", *flags.code_object_version));
  if (flags.wave_size) words.push_back(wave_size_requirement(*flags.wave_size));
  text::append(words, flags.backend);
  return words;
}

// After a crash there is no code to find it in.
std::optional<std::string> kernel_in(const std::string& ir, const std::optional<std::string>& wanted) {
  Words found;
  for (const ir::DefinitionText& function : ir::read_definitions(ir)) {
    if (!function.is_kernel()) continue;
    std::string symbol = text::replaced(function.name.substr(1), "\"", "");
    if (symbol == wanted) return symbol;
    if (!wanted || source_name(symbol) == wanted) found.push_back(symbol);
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

// Where there is a choice, the case must say it: the IR's attributes and RUN lines may be reduced away.
std::optional<unsigned> wave_size_to_keep(const CompiledCase& compiled_case, const Job& job) {
  if (!has_feature(compiled_case.request().target, Feature::Wave32)) return std::nullopt;
  if (compiled_case.compiled().back().crash) return job.flags.wave_size;
  return wave_size_of(compiled_case, compiled_case.compiled().size() - 1, compiled_case.subject().kernel);
}

std::vector<Route> routes_for(const CompiledCase& compiled_case, const std::optional<fs::path>& unoptimised) {
  const std::shared_ptr<const Build>& build = compiled_case.settings().builds.back();
  const std::optional<Job> job = job_of(*build, compiled_case.request());
  if (!job) refuse_build(*build);
  const bool is_c = job->kind == SourceKind::Hip || job->kind == SourceKind::OpenCl;
  const bool is_ir = job->kind == SourceKind::TextIr || job->kind == SourceKind::Bitcode;
  const bool is_clang = job->compiler.is_clang();
  Flags of_case;
  of_case.add(compiled_case.request().flags, compiled_case.request().flags_folder);
  of_case.drop_target_flags(compiled_case.request().target);
  of_case.wave_size = wave_size_to_keep(compiled_case, *job);
  const Words flags = words_for(of_case, !is_ir, is_c ? "3" : "2");

  std::vector<Route> routes;
  if (const std::optional<fs::path>& ir = compiled_case.compiled().back().module.ir) {
    routes.push_back({read_file(*ir), build, flags, is_clang && !is_c});
    if (is_clang && is_c) text::append(routes.back().flags, kBackendOnly);
  }
  if (is_clang && is_c && unoptimised) {
    routes.push_back({read_file(*unoptimised), build, flags, true});
    if (!job_of(*build, {.source = *unoptimised, .target = compiled_case.request().target})
             ->compiler.is_clang()) {
      routes.back().build = make_compiler_build(job->compiler.program, job->compiler.program, {});
      Flags all = job->flags;
      all.wave_size = of_case.wave_size;
      routes.back().flags = words_for(all, true, "3");
    }
  }
  return routes;
}

}  // namespace

Words symbols_of(const std::optional<std::string>& kernel, const Launch* launch) {
  if (!kernel) return {};
  Words symbols{*kernel};
  if (launch == nullptr) return symbols;
  for (const Buffer& buffer : launch->buffers) {
    if (buffer.is_variable) symbols.push_back(buffer.name);
  }
  return symbols;
}

IrCompiler IrReproducer::compiler_for(const Build& build, const Words& flags,
                                      const JudgeSettings& settings) const {
  const CompileRequest request{.source = "kernel.ll",
                               .target = *subject.target,
                               .flags = flags,
                               .time_limit = settings.compile_time_limit};
  const std::optional<Job> job = job_of(build, request);
  if (!job) refuse_build(build);
  return IrCompiler(*job);
}

IrReproducer make_ir_reproducer(const Failure& failure, const JudgeSettings& settings) {
  require_ir(failure.subject);
  Result heading = failure.result;
  const CompiledCase compiled_case(failure.subject, failure.subject.target, settings, heading);
  const Compiled& compiled = compiled_case.compiled().back();
  IrReproducer reproducer{
      .subject = {.file = failure.subject.file,
                  .target = failure.subject.target,
                  .launch = compiled_case.subject().launch},
      .reference_ir = settings.builds.back()->reference_ir(compiled_case.request(), compiled.module)};
  reproducer.routes = routes_for(compiled_case, reproducer.reference_ir);
  if (reproducer.routes.empty())
    throw InputError("{}: the front end makes no IR of it", failure.subject.source.string());
  reproducer.subject.flags = reproducer.routes.front().flags;
  if (settings.builds.size() == 2) {
    reproducer.good_code = compiled_case.compiled().front().module;
    const CompileRequest request{.source = "kernel.ll", .target = compiled_case.request().target};
    const std::optional<Job> job = job_of(*settings.builds.front(), request);
    if (job && !job->compiler.is_clang()) reproducer.good_llc = job->compiler;
  }

  const std::optional<std::string>& name = compiled_case.subject().kernel;
  reproducer.subject.kernel = compiled.crash ? kernel_in(reproducer.routes.front().ir, name)
                                             : find_kernel(compiled.code, name).kernel->symbol;
  if (reproducer.subject.launch) reproducer.floats_may_vary = compiled_case.floats_may_vary(name);
  return reproducer;
}

}  // namespace lanediff
