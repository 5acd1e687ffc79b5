#include "commands/reproduce.h"

#include <fmt/format.h>

#include "bisect/fault.h"
#include "reports/escape.h"
#include "toolchain/builds.h"
#include "toolchain/host_program.h"

namespace lanediff {
namespace {

std::string pattern_for_exactly(const std::string& name) {
  std::string pattern = "^";
  for (const char letter : name) {
    if (text::contains(R"(\^$.|?*+()[]{})", {&letter, 1})) pattern += '\\';
    pattern += letter;
  }
  return pattern + '$';
}

// `words`, then the paths and flags that lead to this result.
std::string line_for(text::Words words, const JudgeOptions& options, const Task& task, const Result& result) {
  // A project's file needs its database, and the captures given beside that. A program that a folder search
  // found would be run if it were named.
  const bool is_found_program = !task.is_named && !options.only_scans && has_main(task.file);
  const fs::path own = is_found_program ? task.file.parent_path() : task.file;
  for (const std::string& path : task.in_project ? options.paths : text::Words{own})
    words.push_back(path.starts_with('-') ? "./" + path : path);

  const auto add = [&](const char* flag, const auto& value, const auto& usual) {
    if (value != usual) text::append(words, {flag, fmt::format("{}", value)});
  };
  const JudgeOptions usual;
  if (task.target) add("--target", task.target->id(), "");
  if (!is_toml_file(task.file) && !result.kernel.empty() && !is_found_program) {
    add("--filter", pattern_for_exactly(result.kernel), "");
  } else if (task.in_project || is_found_program) {
    add("--filter", pattern_for_exactly(result.case_file), "");
  }
  add("--device", options.device, usual.device);
  add("--gpu", options.gpu, usual.gpu);
  add("--repeat", options.repeats, usual.repeats);
  add("--device-timeout", options.device_seconds, usual.device_seconds);
  add("--compile-timeout", options.compile_seconds, usual.compile_seconds);
  if (options.max_steps) add("--max-steps", std::to_string(*options.max_steps), "");
  if (options.reference_steps) add("--reference-steps", std::to_string(*options.reference_steps), "");
  if (options.min_coverage) add("--min-coverage", *options.min_coverage, "");
  add("--effort", options.effort, usual.effort);
  if (options.hints) add("--hints", *options.hints, "");
  if (task.run_line) add("--run-line", task.run_line->number, 0U);
  if (options.run_line == 0U) text::append(words, {"--run-line", "0"});
  add("--ignore", text::joined(options.ignored_rules, ","), "");
  return shell_line(words);
}

}  // namespace

std::string reproducing_command(const JudgeOptions& options, const Task& task, const Result& result) {
  if (result.verdict == Verdict::Pass) return "";
  if (options.only_scans) {
    text::Words words{"lanediff", "scan"};
    if (!options.builds.empty()) text::append(words, {"--build", options.builds.back()});
    if (options.builds.size() == 2) text::append(words, {"--baseline", options.builds.front()});
    if (std::error_code ignored; task.baseline && fs::exists(*task.baseline, ignored))
      text::append(words, {"--baseline", *task.baseline});
    return line_for(words, options, task, result);
  }
  text::Words words{"lanediff", options.builds.size() == 2 ? "compare"
                                : options.uses_expected    ? "check"
                                                           : "run"};
  text::append(words, options.builds);
  return line_for(words, options, task, result);
}

std::string bisect_command(const JudgeOptions& options, const Task& task, const Result& result,
                           const Build& last_build) {
  // A search judges as `check` does, which counts a clause only with a witness.
  if (options.only_scans && !result.findings.empty() &&
      result.findings.front().kind == FindingKind::XnackReplay)
    return "";
  // A Vulkan driver's result has no target.
  if (!is_failure(result) || result.findings.empty() || result.target.empty() ||
      result.reason_code == Reason::ExpectContradictsSource ||
      !job_of(last_build, {.source = "kernel.ll", .target = Target::parse(result.target)}))
    return "";
  const std::optional<SourceKind> kind =
      source_kind(is_toml_file(task.file) ? load_case(task.file).source : task.file);
  if (kind == SourceKind::Assembly || kind == SourceKind::CodeObject || kind == SourceKind::MachineIr)
    return "";
  const std::string line =
      line_for({"lanediff", "bisect", "passes", result.builds.back()}, options, task, result);
  return needs_good_build(result) ? line + ' ' + shell_line({"--good", result.builds.front()}) : line;
}

std::string reduce_command(const JudgeOptions& options, const Task& task, const Result& result,
                           const std::optional<std::string>& source) {
  text::Words more{"-o", "reduced"};
  if (result.builds.size() == 2) text::append(more, {"--good", result.builds.front()});
  if (source) text::append(more, {"--source", *source});
  return line_for({"lanediff", "reduce", result.builds.back()}, options, task, result) + ' ' +
         shell_line(more);
}

}  // namespace lanediff
