#include "commands/plan.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Threading.h>

#include <regex>

#include "case/hints_file.h"
#include "case/share.h"
#include "case/text.h"
#include "checks/checkers.h"
#include "devices/hip_device.h"
#include "judge/scan/plan_scan.h"
#include "support/error.h"
#include "support/replace_file.h"
#include "support/simd.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

std::function<bool(const std::string&)> matcher_of(const std::string& pattern) {
  try {
    return [regex = std::regex(pattern)](const std::string& text) { return std::regex_search(text, regex); };
  } catch (const std::regex_error& error) {
    throw InputError("--filter {}: not a regular expression: {}", pattern, error.what());
  }
}

std::vector<Task> all_tasks_of(const JudgeOptions& options) {
  if (options.only_scans && options.builds.empty()) {
    std::vector<Target> targets;
    for (const std::optional<Target>& target : targets_of(options)) {
      if (target) targets.push_back(*target);
    }
    return plan_scan({options.paths.begin(), options.paths.end()}, targets, options.built_baseline);
  }
  return without_filtered_files(
      plan_tasks({options.paths.begin(), options.paths.end()}, targets_of(options), options.run_line),
      options);
}

// A finding kind stands for all its rules.
std::set<std::string> rules_named(const std::vector<std::string>& names) {
  std::set<std::string> rules;
  for (const std::string& name : names) {
    const std::string lowered = llvm::StringRef(name).trim().lower();
    bool is_known = false;
    for (const Rule* rule : all_rules()) {
      if (rule->name != lowered && name_of(rule->kind) != lowered) continue;
      rules.emplace(rule->name);
      is_known = true;
    }
    if (!is_known)
      throw InputError(
          "--ignore {}: no such rule can be ignored; `lanediff doctor --rules` lists those that can", name);
  }
  return rules;
}

double share_of(const std::string& text) {
  if (const std::optional<double> share = parse_share(text)) return *share;
  throw InputError("--min-coverage {}: write a share from 0 to 1, or a percentage such as 80%", text);
}

DeviceSettings device_of(const JudgeOptions& options) {
  for (const DeviceKind kind : {DeviceKind::Emulator, DeviceKind::Hip, DeviceKind::Vulkan}) {
    if (name_of(kind) != llvm::StringRef(options.device).trim().lower()) continue;
    return {kind, options.gpu, options.repeats, std::chrono::seconds(options.device_seconds)};
  }
  throw InputError("--device {}: the devices are emulator, hip and vulkan", options.device);
}

}  // namespace

std::vector<Task> without_filtered_files(std::vector<Task> tasks, const JudgeOptions& options) {
  if (!options.filter) return tasks;
  const auto matches = matcher_of(*options.filter);
  const auto names_a_file = [&](std::string_view pattern) {
    return std::ranges::any_of(tasks, [matches_part = matcher_of(std::string(pattern))](const Task& task) {
      return task.in_project && matches_part(task.file);
    });
  };
  // An alternative that names no file may name a kernel of any.
  const bool is_list = !text::contains_any(*options.filter, {"(", "[", "\\|"});
  if (!is_list && text::contains(*options.filter, "|")) return tasks;
  if (!std::ranges::all_of(
          is_list ? text::split(*options.filter, "|") : std::vector<std::string_view>{*options.filter},
          names_a_file))
    return tasks;
  if (const size_t skipped =
          std::erase_if(tasks, [&](const Task& task) { return task.in_project && !matches(task.file); }))
    fmt::print(stderr, "lanediff: --filter matches paths, so {} other files are not compiled or searched\n",
               skipped);
  return tasks;
}

void make_scan(JudgeOptions& options, const std::optional<std::string>& build,
               const std::optional<std::string>& baseline) {
  options.only_scans = true;
  options.builds.clear();
  if (build && baseline) options.builds.push_back(*baseline);
  if (build) options.builds.push_back(*build);
  options.built_baseline = build ? std::nullopt : baseline;
}

std::vector<std::optional<Target>> targets_of(const JudgeOptions& options) {
  std::vector<std::optional<Target>> targets;
  for (const std::string& id : options.targets) {
    if (const Target target = Target::parse(id); std::ranges::find(targets, target) == targets.end())
      targets.emplace_back(target);
  }
  if (device_of(options).kind == DeviceKind::Hip) {
    const Target& gpu = hip_target(options.gpu);
    for (const std::optional<Target>& target : targets) {
      if (!target->runs_on(gpu))
        throw InputError("--target {}: GPU {} is {}", target->id(), options.gpu, gpu.id());
    }
    if (targets.empty()) targets.emplace_back(gpu);
  }
  if (targets.empty()) targets.emplace_back();
  return targets;
}

std::optional<Shard> shard_of(const JudgeOptions& options) {
  if (!options.shard) return {};
  const auto [index, count] = llvm::StringRef(*options.shard).split('/');
  Shard shard;
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) || shard.index == 0 ||
      shard.index > shard.count) {
    throw InputError("--shard {}: write I/N with I from 1 to N, such as 1/4", *options.shard);
  }
  return shard;
}

std::vector<Task> tasks_of(const JudgeOptions& options) {
  const Shard shard = shard_of(options).value_or(Shard{});
  std::vector<Task> all = all_tasks_of(options);
  std::vector<Task> part;
  for (size_t i = 0; i < all.size(); ++i) {
    if (shard.takes(i)) part.push_back(std::move(all[i]));
  }
  return part;
}

// Without folders, which differ from one machine of a CI to the next.
std::string plan_of(const JudgeOptions& options) {
  std::string text = fmt::format("{} {} {}\n", name_of(device_of(options).kind), options.uses_expected,
                                 options.filter.value_or(""));
  for (const std::string& word : options.builds)
    text += std::regex_replace(word, std::regex("[^ ]*/"), "") + '\n';
  for (const std::string& rule : rules_named(options.ignored_rules)) text += rule + '\n';
  if (options.only_scans) text += options.built_baseline ? "scan against a baseline\n" : "scan\n";
  if (options.max_steps) text += fmt::format("max {}\n", *options.max_steps);
  if (options.reference_steps) text += fmt::format("reference {}\n", *options.reference_steps);
  if (options.min_coverage) text += fmt::format("coverage {}\n", share_of(*options.min_coverage));
  if (options.effort != 1) text += fmt::format("effort {}\n", options.effort);
  if (options.hints) text += fmt::format("hints {}\n", digest(read_text_file(*options.hints)));
  for (const Task& task : all_tasks_of(options))
    text += fmt::format("{} {}{}\n", case_name(task.file), task.target ? task.target->id() : "",
                        task.run_line ? fmt::format(" {}", task.run_line->number) : "");
  return digest(text);
}

JudgeSettings settings_of(const JudgeOptions& options) {
  // Its setting comes from the environment, and a bad one should be reported once.
  host_simd();
  JudgeSettings settings{.only_scans = options.only_scans,
                         .uses_expected = options.uses_expected,
                         .compile_time_limit = std::chrono::seconds(options.compile_seconds)};
  settings.device = device_of(options);
  settings.run.ignored_rules = rules_named(options.ignored_rules);
  if (options.max_steps) settings.run.limits = {*options.max_steps, *options.max_steps};
  if (options.reference_steps)
    settings.reference_steps = settings.reference_launch_steps = *options.reference_steps;
  if (options.min_coverage) settings.min_coverage = share_of(*options.min_coverage);
  settings.effort = options.effort;
  if (options.hints) settings.hints = std::make_shared<HintsFile>(*options.hints);
  settings.save_folder = options.save_folder;
  settings.temps_folder = options.temps_folder;
  if (options.temps_folder) make_folder(*options.temps_folder);
  if (options.filter) settings.selects = matcher_of(*options.filter);
  for (const std::string& word : options.builds) settings.builds.push_back(Build::resolve(word));
  require_builds_for_device(settings);
  return settings;
}

std::optional<std::set<Verdict>> failing_verdicts_of(const JudgeOptions& options) {
  if (options.fail_on.empty()) return std::nullopt;
  std::vector<std::string_view> names;
  names.reserve(kVerdicts.size());
  for (const Verdict verdict : kVerdicts) names.push_back(name_of(verdict));
  std::set<Verdict> verdicts;
  for (const std::string& name : options.fail_on) {
    const auto known = std::ranges::find(names, llvm::StringRef(name).trim().lower());
    if (known == names.end())
      throw InputError("--fail-on {}: the verdicts are {}", name, fmt::join(names, ", "));
    verdicts.insert(kVerdicts[known - names.begin()]);
  }
  return verdicts;
}

unsigned jobs_of(const JudgeOptions& options) {
  return options.jobs != 0 ? options.jobs : llvm::hardware_concurrency().compute_thread_count();
}

}  // namespace lanediff
