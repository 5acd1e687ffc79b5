#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace lanediff {

// Threads that share loops, which may be nested. An idle thread helps the newest loop first, so that a file's
// kernels are done, and its memory freed, before another file is begun.
class Crew {
 public:
  explicit Crew(unsigned helpers);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  // Calls `step` with 0 to `count` - 1, on this thread and on idle ones. An exception ends the loop early,
  // and is thrown here.
  void for_each(size_t count, const std::function<void(size_t)>& step);

 private:
  struct Loop {
    const std::function<void(size_t)>& step;
    size_t count;
    size_t started = 0;
    size_t running = 0;
    std::exception_ptr failure;
  };

  void take_step(Loop& loop, std::unique_lock<std::mutex>& lock);
  // The newest that has steps left, back as far as `oldest`.
  Loop* open_loop(const Loop* oldest);

  std::mutex mutex_;
  std::condition_variable changed_;
  // The newest first.
  std::list<Loop*> loops_;
  bool is_over_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace lanediff
