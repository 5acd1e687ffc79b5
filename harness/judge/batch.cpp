#include "judge/batch.h"

#include <future>
#include <thread>

namespace lanediff {

void judge_all(const std::vector<Task>& tasks, JudgeSettings settings, unsigned jobs,
               const std::function<void(std::vector<Result>)>& report,
               const std::function<void(size_t)>& tick) {
  if (tasks.empty()) return;
  // Jobs that no task would take go to the workgroups of each launch.
  const size_t workers = std::min<size_t>(jobs, tasks.size());
  settings.run.threads = jobs / workers;

  std::vector<std::promise<std::vector<Result>>> promises(tasks.size());
  std::atomic<size_t> started = 0;
  std::atomic<size_t> done = 0;
  std::vector<std::jthread> threads;
  threads.reserve(workers);
  for (size_t i = 0; i < workers; ++i) {
    threads.emplace_back([&](const std::stop_token& stop) {
      for (size_t next = started++; next < tasks.size() && !stop.stop_requested(); next = started++) {
        promises[next].set_value(judge_case(tasks[next].file, tasks[next].target, settings));
        ++done;
      }
    });
  }
  for (auto& promise : promises) {
    std::future<std::vector<Result>> results = promise.get_future();
    do tick(done);
    while (results.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready);
    report(results.get());
  }
}

}  // namespace lanediff
