#include "judge/crew.h"

namespace lanediff {

Crew::Crew(unsigned helpers) {
  for (unsigned i = 0; i < helpers; ++i) {
    helpers_.emplace_back([this] {
      std::unique_lock lock(mutex_);
      while (!is_over_) {
        if (Loop* loop = open_loop(nullptr)) {
          take_step(*loop, lock);
        } else {
          changed_.wait(lock);
        }
      }
    });
  }
}

Crew::~Crew() {
  const std::scoped_lock lock(mutex_);
  is_over_ = true;
  changed_.notify_all();
}

void Crew::for_each(size_t count, const std::function<void(size_t)>& step) {
  Loop loop{step, count};
  std::unique_lock lock(mutex_);
  loops_.push_front(&loop);
  changed_.notify_all();
  while (loop.started < loop.count || loop.running != 0) {
    if (Loop* open = open_loop(&loop)) {
      take_step(*open, lock);
    } else {
      changed_.wait(lock);
    }
  }
  loops_.remove(&loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

Crew::Loop* Crew::open_loop(const Loop* oldest) {
  for (Loop* loop : loops_) {
    if (loop->started < loop->count) return loop;
    if (loop == oldest) break;
  }
  return nullptr;
}

void Crew::take_step(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const size_t index = loop.started++;
  ++loop.running;
  lock.unlock();
  std::exception_ptr failure;
  try {
    loop.step(index);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure && !loop.failure) {
    loop.failure = failure;
    loop.started = loop.count;
  }
  if (--loop.running == 0) changed_.notify_all();
}

}  // namespace lanediff
