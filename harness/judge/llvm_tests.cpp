#include "judge/llvm_tests.h"

#include "case/source_kind.h"
#include "judge/compiled_case.h"
#include "judge/decide.h"
#include "support/error.h"

namespace lanediff {
namespace {

bool is_supported(const RunLine& line) { return line.unsupported_reason.empty(); }

bool chooses_its_start(const std::shared_ptr<const Build>& build) {
  return text::contains_any(build->word(), {"-start-before", "-start-after", "-run-pass"});
}

Result undecided_instead(Result result, const std::string& cause) {
  const std::string seen =
      !result.findings.empty() ? result.findings.front().message : result.reason.value_or("");
  result.disassemblies.clear();
  return unjudged(std::move(result), {Reason::Unsupported, fmt::format("{}: {}", cause, seen)});
}

bool is_load_in_assembly(std::string_view line) {
  return text::contains_any(text::after(line, " asm "), {"_load_", "ds_read"});
}

std::vector<Result> judge_ir(const Task& task, const Case& subject, const JudgeSettings& settings) {
  std::vector<Result> results = judge_case(subject, task.target, settings);
  if (std::ranges::count(results, Verdict::Wrong, &Result::verdict) == 0) return results;
  const std::string source = read_text_file(task.file);
  for (Result& result : results) {
    if (result.verdict != Verdict::Wrong) continue;
    // A backend may die in any way of an intrinsic that the processor lacks.
    if (result.has_crash() && task.run_line->target != task.target &&
        text::contains(source, "@llvm.amdgcn.")) {
      result = undecided_instead(std::move(result), "the test's intrinsics may be for another processor");
    } else if (std::ranges::count(result.findings, FindingKind::MissingWait, &Finding::kind) != 0 &&
               std::ranges::any_of(text::lines(source), is_load_in_assembly)) {
      result = undecided_instead(std::move(result), "no compiler waits for a load in inline assembly");
    }
  }
  return results;
}

// Such a test is a fragment that is meant for its pass alone. It is finished once with the pass and once
// without, or by each build, so only what the second adds is a fault.
std::vector<Result> judge_machine_ir(const Task& task, Case subject, JudgeSettings settings) {
  const text::Words& passes = task.run_line->passes;
  if (!passes.empty() && settings.builds.size() == 1 && settings.uses_expected) {
    const std::string word = settings.builds.front()->word();
    settings.builds = {Build::resolve(word + " -start-after=" + passes.back()),
                       Build::resolve(word + " -start-before=" + passes.front())};
  } else if (!passes.empty()) {
    subject.flags.push_back("-start-before=" + passes.front());
  }
  std::vector<Result> results = judge_case(subject, task.target, settings);
  for (Result& result : results) {
    if (result.verdict == Verdict::Error || result.has_crash()) {
      result = undecided_instead(std::move(result), "the rest of llc cannot make code of this MIR");
    } else if (!passes.empty() && result.verdict != Verdict::Pass && result.verdict != Verdict::Regressed &&
               result.verdict != Verdict::Undecided) {
      result = undecided_instead(std::move(result), "this MIR is not right with or without its pass");
    }
  }
  return results;
}

}  // namespace

std::vector<Task> tasks_of_run_lines(const Task& task, std::optional<unsigned> wanted) {
  RunLines lines = wanted == 0U || task.in_project ? RunLines{} : read_run_lines(task.file);
  Task each = task;
  each.is_one_of_several = lines.of_llc.size() > 1;
  if (lines.is_skipped && !task.is_named) return {};
  if (lines.is_skipped)
    lines.of_llc = {{.unsupported_reason = "expects a failure, or is for another backend"}};
  if (lines.of_llc.empty()) return {task};
  std::erase_if(lines.of_llc, [&](const RunLine& line) {
    if (wanted) return line.number != wanted;
    return task.target && line.target && line.target->processor != task.target->processor;
  });
  if (wanted && lines.of_llc.empty() && task.is_named)
    throw InputError("--run-line {}: {} has no such line for llc, or an earlier one is like it", *wanted,
                     task.file.string());

  std::vector<Task> tasks;
  for (const RunLine& line : lines.of_llc) {
    each.run_line = line;
    each.target = task.target ? task.target : line.target;
    tasks.push_back(each);
  }
  // IR still has something to show on another processor.
  if (!wanted && !lines.is_skipped && std::ranges::none_of(lines.of_llc, is_supported) &&
      (tasks.empty() || source_kind(task.file) == SourceKind::TextIr)) {
    each.run_line = RunLine{};
    each.target = task.target.value_or(Target{});
    tasks.push_back(each);
  }
  return tasks;
}

Case case_of_run_line(const Task& task) {
  const RunLine& line = *task.run_line;
  return {.file = task.file,
          .source = task.file,
          .flags = line.flags,
          .variant = task.is_one_of_several && line.number != 0 ? fmt::format("RUN {}", line.number) : "",
          .is_llvm_test = true};
}

std::vector<Result> judge_run_line(const Task& task, JudgeSettings settings) {
  const RunLine& line = *task.run_line;
  const Case subject = case_of_run_line(task);
  const bool is_machine_ir = source_kind(task.file) == SourceKind::MachineIr;
  if (is_machine_ir && std::ranges::any_of(settings.builds, chooses_its_start))
    return judge_case(subject, task.target, settings);
  if (is_supported(line))
    return is_machine_ir ? judge_machine_ir(task, subject, std::move(settings))
                         : judge_ir(task, subject, settings);
  const Result heading = heading_of(subject, task.target, settings);
  if (!may_hold_selected(settings, heading)) return {};
  return {unjudged(heading,
                   {Reason::Unsupported, fmt::format("{} {}", line.number != 0 ? "its RUN line" : "the test",
                                                     line.unsupported_reason)})};
}

}  // namespace lanediff
