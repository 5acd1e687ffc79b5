#include "judge/scan/scan_task.h"

#include <fmt/ranges.h>
#include <deque>

#include "judge/bare_kernels.h"
#include "judge/blame.h"
#include "judge/decide.h"
#include "judge/scan/code_budget.h"
#include "judge/scan/plan_scan.h"
#include "judge/scan/scan_evidence.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Of each rule, in a result.
constexpr size_t kMostFindingsKept = 4;

struct ScannedKernel {
  std::string target;
  std::string symbol;
  std::string name;
  Scan scan;
};

// One build's kernels, in the order of their first appearance.
class ScannedBuild {
 public:
  ScannedBuild(const Task& task, const JudgeSettings& settings, const Result& heading)
      : settings_(settings),
        heading_(heading),
        scan_settings_{.ignored_rules = settings.run.ignored_rules,
                       .xnack = task.target ? task.target->xnack : std::nullopt} {}

  void add(const std::shared_ptr<const CodeObject>& code, const Kernel* only = nullptr) {
    std::vector<const Kernel*> picked;
    for (const Kernel& kernel : code->kernels()) {
      if ((only == nullptr || only == &kernel) &&
          (is_selected(settings_, heading_, kernel.name) || is_selected(settings_, heading_, kernel.symbol)))
        picked.push_back(&kernel);
    }
    has_kernels |= !code->kernels().empty();
    std::vector<Scan> scans(picked.size());
    CodeBudget::of_process().share(settings_.pool, picked.size(), [&](size_t i) {
      try {
        scans[i] = scan_kernel({code, picked[i]}, scan_settings_);
      } catch (const std::exception& error) {
        scans[i].obstacle = error.what();
      }
    });
    for (size_t i = 0; i < picked.size(); ++i)
      keep({code->target().id(), picked[i]->symbol, picked[i]->name, std::move(scans[i])});
  }

  // Returns whether it has code for the target.
  bool add_file(const fs::path& file, const std::optional<Target>& target) {
    bool has_code = false;
    for_each_code_object(file, target, [&](std::string_view elf) {
      has_code = true;
      CodeBudget::of_process().with_room_for(
          elf.size(), [&] { add(CodeObject::parse({elf.begin(), elf.end()}, "a code object")); });
    });
    return has_code;
  }

  // Releases of clang mangle some templates differently, and builds may differ in XNACK.
  const ScannedKernel* counterpart_of(const ScannedKernel& other) const {
    if (const auto same = places_.find({other.symbol, other.target}); same != places_.end())
      return &kernels[same->second];
    if (const auto next = places_.lower_bound({other.symbol, ""});
        next != places_.end() && next->first.first == other.symbol)
      return &kernels[next->second];
    const auto namesake = by_name_.find({other.name, other.target});
    return namesake != by_name_.end() && namesake->second.size() == 1 ? &kernels[namesake->second[0]]
                                                                      : nullptr;
  }

  // Overloads share a name.
  const std::string& shown_name(const ScannedKernel& kernel) const {
    return by_name_.at({kernel.name, kernel.target}).size() == 1 ? kernel.name : kernel.symbol;
  }

  std::deque<ScannedKernel> kernels;
  bool has_kernels = false;

 private:
  using Key = std::pair<std::string_view, std::string_view>;

  // Each source file of a library may have its own copy of a template. The worst stands for them all.
  void keep(ScannedKernel kernel) {
    const auto gravity = [](const Scan& scan) {
      return std::tuple(scan.faults.size(), scan.obstacle.has_value(), scan.notes.size());
    };
    if (const auto known = places_.find({kernel.symbol, kernel.target}); known != places_.end()) {
      Scan& kept = kernels[known->second].scan;
      if (gravity(kernel.scan) > gravity(kept)) kept = std::move(kernel.scan);
      return;
    }
    const ScannedKernel& added = kernels.emplace_back(std::move(kernel));
    places_[{added.symbol, added.target}] = kernels.size() - 1;
    by_name_[{added.name, added.target}].push_back(kernels.size() - 1);
  }

  const JudgeSettings& settings_;
  const Result& heading_;
  const ScanSettings scan_settings_;
  std::map<Key, size_t> places_;
  std::map<Key, std::vector<size_t>> by_name_;
};

void keep_few_of_each_rule(Result& result) {
  std::map<std::pair<Side, std::string>, size_t> counts;
  const size_t dropped = std::erase_if(result.findings, [&](const Finding& finding) {
    return ++counts[{finding.side, finding.rule}] > kMostFindingsKept;
  });
  result.findings.shrink_to_fit();
  if (dropped != 0)
    result.launch_details.push_back(
        {"more", fmt::format("at least {} further findings of these rules", dropped)});
}

Result result_of(Result heading, std::vector<Scan> scans) {
  heading.scanned = scans.back().instructions;
  if (scans.size() == 2) scans.front().notes.clear();
  LaunchEvidence evidence = evidence_of_scans(scans);
  BuildEvidence& before = evidence.builds.front();
  // A clean build needs nothing of the older one.
  if (scans.size() == 2 && scans.back().faults.empty()) before.obstacle.reset();
  Result result = decided(std::move(heading), {.question = Question::Checkers, .launches = {evidence}});
  if (result.verdict == Verdict::Regressed) {
    result.findings = new_faults(evidence, Question::Checkers);
    for (Finding& finding : result.findings) finding.side = Side::After;
  }
  keep_few_of_each_rule(result);
  return result;
}

// `before` is null without a baseline.
std::vector<Result> results_of(const Result& heading, const ScannedBuild* before, ScannedBuild& after) {
  std::vector<Result> results;
  results.reserve(after.kernels.size());
  for (ScannedKernel& kernel : after.kernels) {
    std::vector<Scan> scans;
    bool is_new = false;
    if (before != nullptr) {
      const ScannedKernel* older = before->counterpart_of(kernel);
      scans.push_back(older != nullptr ? older->scan : Scan());
      is_new = older == nullptr;
    }
    scans.push_back(std::move(kernel.scan));
    Result& result = results.emplace_back(result_of(heading, std::move(scans)));
    result.kernel = after.shown_name(kernel);
    result.target = kernel.target;
    if (is_new) result.launch_details.push_back({"baseline", "it has no such kernel"});
  }
  return results;
}

std::string targets_held_by(const fs::path& file) {
  std::set<std::string> held;
  for (const Task& task : plan_scan({file}, {}, {})) held.insert(task.target ? task.target->id() : "no GPU");
  return fmt::format("{}", fmt::join(held, ", "));
}

std::vector<Result> scan_built_code(const Task& task, const JudgeSettings& settings) {
  Result heading{
      .case_file = task.file, .name = task.file.filename(), .target = task.target ? task.target->id() : ""};
  if (task.baseline) heading.builds.push_back(*task.baseline);
  heading.builds.push_back(task.file);
  ScannedBuild before(task, settings, heading);
  ScannedBuild after(task, settings, heading);
  std::vector<Result> failures;
  bool has_baseline = false;
  try {
    std::error_code ignored;
    has_baseline =
        task.baseline && fs::exists(*task.baseline, ignored) && before.add_file(*task.baseline, task.target);
  } catch (const std::exception&) {
    failures.push_back(result_of_exception(heading));
  }
  // With nothing to hold it against, a fault is not known to be new.
  if (task.baseline && !has_baseline)
    heading.launch_details.push_back({"baseline", "it has no code for this file and target"});
  try {
    if (!after.add_file(task.file, task.target))
      throw task.target
          ? InputError("has no code for {}, only for {}", task.target->id(), targets_held_by(task.file))
          : InputError("holds no code for an AMD GPU");
    if (!after.has_kernels && task.is_named) throw Unsupported("it has no kernel");
  } catch (const std::exception&) {
    failures.push_back(result_of_exception(heading));
  }
  std::vector<Result> results = results_of(heading, has_baseline ? &before : nullptr, after);
  results.insert(results.end(), failures.begin(), failures.end());
  return results;
}

std::vector<Result> scan_source(const Task& task, const JudgeSettings& settings) {
  Result heading = heading_of({.file = task.file}, task.target, settings);
  try {
    const Case subject = case_of(task);
    heading = heading_of(subject, task.target, settings);
    if (subject.kernel && !is_selected(settings, heading, *subject.kernel)) return {};
    const CompiledCase compiled_case(subject, task.target, settings, heading);
    std::deque<ScannedBuild> builds;
    for (const Compiled& compiled : compiled_case.compiled()) {
      ScannedBuild& build = builds.emplace_back(task, settings, heading);
      if (compiled.crash && builds.size() == settings.builds.size()) return {result_of_crash(compiled_case)};
      if (compiled.crash) continue;
      const Kernel* only = subject.kernel ? find_kernel(compiled.code, subject.kernel).kernel : nullptr;
      for (const auto& code : compiled.code) build.add(code, only);
    }
    if (!builds.back().has_kernels && !task.in_project) throw Unsupported("it has no kernel");
    return results_of(heading, builds.size() == 2 ? &builds.front() : nullptr, builds.back());
  } catch (const std::exception&) {
    if (!may_hold_selected(settings, heading)) return {};
    return {result_of_exception(heading)};
  }
}

}  // namespace

std::vector<Result> scan_task(const Task& task, const JudgeSettings& settings) {
  return settings.builds.empty() ? scan_built_code(task, settings) : scan_source(task, settings);
}

}  // namespace lanediff
