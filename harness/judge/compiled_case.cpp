#include "judge/compiled_case.h"

#include "case/hints_file.h"
#include "case/source_kind.h"
#include "judge/compiled_shader.h"
#include "judge/decide.h"
#include "judge/reference_cache.h"
#include "judge/temps.h"
#include "judge/twin_files.h"
#include "support/error.h"

namespace lanediff {

CompiledCase::CompiledCase(Case subject, const std::optional<Target>& target, const JudgeSettings& settings,
                           Result& heading)
    : case_(std::move(subject)), settings_(settings), reference_cache_(std::make_shared<ReferenceCache>()) {
  request_ = {.source = case_.source,
              .target = target ? *target : default_target(case_, settings.builds),
              .flags = case_.flags};
  // This lets it link, and a kernel that needs what is missing is then turned away.
  if (case_.is_llvm_test && source_kind(case_.source) == SourceKind::TextIr)
    request_.flags.emplace_back("-fgpu-rdc");
  request_.flags_folder = case_.file.parent_path();
  request_.time_limit = settings.compile_time_limit;
  heading.target = request_.target.id();
  for (const auto& build : settings.builds) {
    if (const std::optional<int> release = build->reads_ir_up_to())
      request_.newest_readable_ir = std::min(*release, request_.newest_readable_ir.value_or(*release));
  }
  require_builds_for_device(settings);
  shader_ = prepare_shader(case_, request_);
  if (shader_) head_shader_result(heading, *shader_, case_.shader, request_.target, settings);
  const bool is_moved = target && case_.target && target->processor != case_.target->processor;
  compiled_ =
      compile_with_each(settings.builds, request_, settings.run.threads > 1, is_moved || !case_.launch);
  for (const Compiled& one : compiled_) {
    if (one.module.front_end) heading.front_end = one.module.front_end;
  }
  if (source_kind(case_.source) == SourceKind::CodeObject)
    has_twin_files_ = !prefer_files_like(case_.source, compiled_);
  if (settings.temps_folder) {
    Temps temps = save_temps(*this, *settings.temps_folder);
    heading.temps = temps.folder;
    saved_reference_ir_ = std::move(temps.reference_ir);
  }
  heading_ = heading;
}

Result heading_of(const Case& subject, const std::optional<Target>& target, const JudgeSettings& settings) {
  Result heading{
      .case_file = subject.file.string(), .name = name_of(subject), .target = target ? target->id() : ""};
  heading.device = name_of(settings.device.kind);
  for (const auto& build : settings.builds) heading.builds.push_back(build->word());
  return heading;
}

Hints hints_for(const Case& subject, const JudgeSettings& settings, const std::string& name,
                const std::string& symbol) {
  Hints hints = settings.hints ? settings.hints->for_kernel(subject.file, name, symbol) : Hints{};
  hints.include(subject.hints);
  return hints;
}

Side CompiledCase::side(size_t build) const { return side_of(build, compiled_.size()); }

bool CompiledCase::any_build(FloatQuestion question, const std::optional<std::string>& kernel) const {
  if (shader_) return true;
  for (size_t i = 0; i < compiled_.size(); ++i) {
    if (compiled_[i].crash) continue;
    const std::string& symbol = find_kernel(compiled_[i].code, kernel).kernel->symbol;
    if (std::invoke(question, *settings_.builds[i], request_, compiled_[i].module, symbol)) return true;
  }
  return false;
}

bool is_selected(const JudgeSettings& settings, const Result& heading, const std::string& kernel) {
  return !settings.selects || settings.selects(heading.case_file) || settings.selects(heading.name) ||
         (!kernel.empty() && settings.selects(kernel));
}

bool may_hold_selected(const JudgeSettings& settings, const Result& heading) {
  return settings.project_captures || settings.is_only_task || is_selected(settings, heading, "");
}

Doubt doubt_of_exception(const std::string& case_file) {
  try {
    throw;
  } catch (const Unsupported& obstacle) {
    return {Reason::Unsupported, obstacle.what()};
  } catch (const std::exception& error) {
    const std::string message = error.what();
    return {Reason::BadInput,
            message.find(case_file) != std::string::npos ? message : case_file + ": " + message};
  }
}

Result result_of_exception(Result heading) {
  Doubt doubt = doubt_of_exception(heading.case_file);
  return unjudged(std::move(heading), std::move(doubt));
}

}  // namespace lanediff
