#include "judge/batch.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/ThreadPool.h>

#include <future>

#include "judge/captures.h"
#include "judge/llvm_tests.h"
#include "judge/scan/scan_task.h"
#include "support/error.h"
#include "toolchain/compile_commands.h"

namespace lanediff {

bool is_capture(const Task& task) { return task.captures && !task.in_project; }

Case case_of(const Task& task) {
  return task.in_project ? *task.in_project : task.run_line ? case_of_run_line(task) : load_case(task.file);
}

std::vector<Result> judge_task(const Task& task, JudgeSettings settings) {
  if (is_capture(task) && task.captures->is_claimed(task.file)) return {};
  if (settings.only_scans) return scan_task(task, settings);
  settings.runs_programs = task.is_named;
  if (task.run_line) return judge_run_line(task, std::move(settings));
  if (!task.in_project) return judge_case(task.file, task.target, settings);
  settings.project_captures = task.captures;
  return judge_case(*task.in_project, task.target, settings);
}

std::vector<Task> plan_tasks(const std::vector<fs::path>& paths,
                             const std::vector<std::optional<Target>>& targets,
                             std::optional<unsigned> run_line) {
  const std::vector<fs::path> files = find_cases(paths);
  const auto captures = std::make_shared<Captures>();
  const bool has_project = std::ranges::any_of(files, is_compilation_database);
  std::vector<Task> tasks;
  std::vector<Task> last;
  std::set<fs::path> named;
  std::error_code ignored;
  for (const fs::path& path : paths) named.insert(fs::weakly_canonical(path, ignored));
  const auto is_named = [&](const fs::path& file) {
    return named.contains(fs::weakly_canonical(file, ignored));
  };
  const auto add = [&](Task task) {
    for (const std::optional<Target>& target : targets) {
      task.target = target;
      for (Task& one : tasks_of_run_lines(task, run_line))
        (is_capture(task) ? last : tasks).push_back(std::move(one));
    }
  };
  for (const fs::path& file : files) {
    if (!is_compilation_database(file)) {
      add({.file = file,
           .captures = has_project && captures->add(file) ? captures : nullptr,
           .is_named = is_named(file)});
      continue;
    }
    for (const Case& entry : read_compilation_database(file))
      add({.file = entry.file, .in_project = entry, .captures = captures});
  }
  tasks.insert(tasks.end(), last.begin(), last.end());
  return tasks;
}

std::vector<Task> plan_tasks(const std::vector<fs::path>& paths, const Target& target,
                             const std::shared_ptr<Captures>& captures) {
  std::vector<Task> tasks = plan_tasks(paths, std::vector{std::optional(target)}, 0);
  for (Task& task : tasks) {
    if (is_toml_file(task.file))
      throw InputError("{}: is a case, but the program gives the launches; name the source",
                       task.file.string());
    if (!task.in_project) task.in_project = load_case(task.file);
    task.captures = captures;
  }
  return tasks;
}

void judge_all(const std::vector<Task>& tasks, JudgeSettings settings, unsigned jobs,
               const std::function<void(std::vector<Result>)>& report,
               const std::function<void(size_t)>& tick, const TaskJudge& judge,
               const Interruption& interruption) {
  if (tasks.empty()) return;
  // Jobs that no task would take go to the workgroups of each launch, or to the kernels of a file.
  settings.run.threads = jobs / std::min<size_t>(jobs, tasks.size());
  settings.is_only_task = tasks.size() == 1;
  std::vector<std::promise<std::vector<Result>>> promises(tasks.size());
  std::atomic<size_t> done = 0;
  std::atomic<bool> is_over = false;
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(jobs));
  settings.pool = &pool;
  const llvm::scope_exit stop([&] {
    is_over = true;
    pool.wait();
  });
  const auto judge_one = [&](size_t index) {
    if (is_over) return;
    try {
      std::vector<Result> results = judge(tasks[index], settings);
      // Its compiler may have been killed.
      if (interruption.is_asked()) return;
      promises[index].set_value(std::move(results));
    } catch (...) {
      promises[index].set_exception(std::current_exception());
    }
    ++done;
  };
  std::vector<std::future<std::vector<Result>>> futures(tasks.size());
  std::ranges::transform(promises, futures.begin(), [](auto& promise) { return promise.get_future(); });
  const auto is_ready = [&](size_t index, int milliseconds) {
    return futures[index].wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  };
  const auto end_at = [&](size_t first) {
    size_t left = 0;
    for (size_t index = first; index < tasks.size(); ++index) {
      const bool is_done = is_ready(index, 0);
      left += is_done ? 0 : 1;
      report(is_done ? futures[index].get() : std::vector<Result>{});
    }
    interruption.end(left);
  };
  // Whether a capture is claimed is known only once the project is done.
  const size_t first_capture = std::ranges::find_if(tasks, is_capture) - tasks.begin();
  for (const auto& [first, end] : {std::pair{size_t{0}, first_capture}, {first_capture, tasks.size()}}) {
    for (size_t index = first; index < end; ++index) pool.async(judge_one, index);
    for (size_t index = first; index < end; ++index) {
      do {
        if (interruption.is_asked()) end_at(index);
        tick(done);
      } while (!is_ready(index, 200));
      report(futures[index].get());
    }
  }
}

}  // namespace lanediff
