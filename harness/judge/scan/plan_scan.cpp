#include "judge/scan/plan_scan.h"

#include "case/source_kind.h"
#include "code_object/gpu_file.h"
#include "code_object/naming_errors.h"
#include "toolchain/compile_commands.h"
#include "toolchain/linker.h"

namespace lanediff {
namespace {

void for_each_linked_bundle(const fs::path& file,
                            const std::function<void(const std::vector<BundleEntry>&)>& visit) {
  if (is_toml_file(file) || is_compilation_database(file) ||
      source_kind(file).value_or(SourceKind::CodeObject) != SourceKind::CodeObject)
    throw InputError("{}: is not built code, so name a compiler with --build", file.string());
  const Module module = load_built_code(file, JudgeSettings().compile_time_limit);
  if (module.failure) throw InputError("{}: cannot be linked: {}", file.string(), module.failure->message);
  naming_errors(file.string(), [&] { for_each_bundle_in(module.code, visit); });
}

// Nothing if the file cannot be read. Its task then says why.
std::optional<std::vector<Target>> targets_in(const fs::path& file, const std::vector<Target>& asked) try {
  std::map<std::string, Target> held;
  for_each_linked_bundle(file, [&](const std::vector<BundleEntry>& entries) {
    for (const BundleEntry& entry : asked.empty() ? entries : std::vector<BundleEntry>())
      held.emplace(entry.target.processor, Target{.processor = entry.target.processor});
    for (const Target& target : asked) {
      if (best_entry(entries, target) != nullptr) held.emplace(target.id(), target);
    }
  });
  std::vector<Target> targets;
  targets.reserve(held.size());
  for (auto& [name, target] : held) targets.push_back(std::move(target));
  return targets;
} catch (const std::exception&) {
  return std::nullopt;
}

class Planner {
 public:
  explicit Planner(const std::vector<Target>& targets) : targets_(targets) {}

  void add(const fs::path& path, const std::optional<fs::path>& baseline, bool is_named) {
    std::error_code error;
    // A library has several names, and links may form a loop. The baseline may have only one of those names.
    if (const fs::path real = fs::canonical(path, error); !error) {
      const auto [known, is_new] = visited_.try_emplace(real, path);
      for (Task& task : is_new || !baseline || !fs::exists(*baseline, error) ? std::span<Task>() : tasks) {
        if (task.file == known->second && !fs::exists(*task.baseline, error)) task.baseline = baseline;
      }
      repeats += !is_new;
      if (!is_new) return;
    }
    if (fs::is_directory(path, error)) return add_folder(path, baseline);
    if (!is_named && !may_hold_gpu_code(path)) return;
    const Task task{.file = path, .is_named = is_named, .baseline = baseline};
    const std::optional<std::vector<Target>> held = targets_in(path, targets_);
    if (!held || (is_named && held->empty() && targets_.empty())) return tasks.push_back(task);
    for (const Target& target : is_named && !targets_.empty() ? targets_ : *held)
      tasks.emplace_back(task).target = target;
  }

  std::vector<Task> tasks;
  size_t repeats = 0;

 private:
  void add_folder(const fs::path& folder, const std::optional<fs::path>& baseline) {
    std::error_code error;
    std::set<fs::path> entries;
    for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
      if (!it->path().filename().string().starts_with('.')) entries.insert(it->path());
    }
    if (error) tasks.push_back({.file = folder});
    for (const fs::path& entry : entries)
      add(entry, baseline ? std::optional(*baseline / entry.filename()) : std::nullopt, false);
  }

  const std::vector<Target>& targets_;
  // With the name that each was first found by.
  std::map<fs::path, fs::path> visited_;
};

}  // namespace

std::vector<Task> plan_scan(const std::vector<fs::path>& paths, const std::vector<Target>& targets,
                            const std::optional<fs::path>& baseline) {
  std::error_code ignored;
  if (baseline && !fs::exists(*baseline, ignored))
    throw InputError("--baseline {}: there is no such file; a compiler needs --build too",
                     baseline->string());
  if (baseline &&
      (paths.size() != 1 || fs::is_directory(paths[0], ignored) != fs::is_directory(*baseline, ignored)))
    throw InputError("--baseline {}: compare one file with one file, or one folder with one folder",
                     baseline->string());
  Planner planner(targets);
  for (const fs::path& path : paths) {
    const size_t before = planner.tasks.size() + planner.repeats;
    planner.add(path, baseline, true);
    if (planner.tasks.empty() || planner.tasks.size() + planner.repeats == before)
      throw InputError("{}: found no built code{}; for sources, name a compiler with --build", path.string(),
                       targets.empty() ? " for an AMD GPU" : " for that target");
  }
  return std::move(planner.tasks);
}

void for_each_code_object(const fs::path& file, const std::optional<Target>& target,
                          const std::function<void(std::string_view)>& visit) {
  for_each_linked_bundle(file, [&](const std::vector<BundleEntry>& entries) {
    const BundleEntry* best = target ? best_entry(entries, *target) : nullptr;
    for (const BundleEntry& entry : entries) {
      if (!target || (best != nullptr && entry.target.processor == best->target.processor &&
                      entry.target.runs_on(*target)))
        visit(entry.code);
    }
  });
}

}  // namespace lanediff
