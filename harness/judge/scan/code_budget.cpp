#include "judge/scan/code_budget.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <latch>

namespace lanediff {
namespace {

// Reading one takes a few times its size.
constexpr u64 kBudgetBytes = u64{128} << 20;

}  // namespace

struct CodeBudget::Loop {
  Loop(size_t steps, const std::function<void(size_t)>& work) : count(steps), step(work), done(steps) {}

  bool has_work() const { return next < count; }
  void take_one() {
    if (const size_t index = next++; index < count) {
      step(index);
      done.count_down();
    }
  }

  const size_t count;
  const std::function<void(size_t)>& step;
  std::atomic<size_t> next = 0;
  std::latch done;
};

CodeBudget& CodeBudget::of_process() {
  static CodeBudget budget;
  return budget;
}

void CodeBudget::with_room_for(u64 bytes, const std::function<void()>& use) {
  std::unique_lock lock(mutex_);
  while (used_ != 0 && used_ + bytes > kBudgetBytes) {
    const auto busy = std::ranges::find_if(loops_, &Loop::has_work);
    // Its owner may end it once the lock is free.
    const std::shared_ptr<Loop> loop = busy != loops_.end() ? *busy : nullptr;
    if (!loop) {
      changed_.wait(lock);
      continue;
    }
    lock.unlock();
    loop->take_one();
    lock.lock();
  }
  used_ += bytes;
  lock.unlock();
  const llvm::scope_exit leave([&] {
    const std::scoped_lock relock(mutex_);
    used_ -= bytes;
    changed_.notify_all();
  });
  use();
}

void CodeBudget::share(llvm::ThreadPoolInterface* pool, size_t count,
                       const std::function<void(size_t)>& step) {
  const auto loop = std::make_shared<Loop>(count, step);
  std::unique_lock lock(mutex_);
  const auto place = loops_.insert(loops_.end(), loop);
  changed_.notify_all();
  lock.unlock();
  parallel_for(pool, count, [&](size_t) { loop->take_one(); });
  loop->done.wait();
  lock.lock();
  loops_.erase(place);
}

}  // namespace lanediff
