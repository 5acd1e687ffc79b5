#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>

#include "judge/parallel_for.h"
#include "support/bytes.h"

namespace lanediff {

// Bounds the code objects that all threads have in memory, however many cores there are. A thread that must
// wait for room works on the kernels of those that are in.
class CodeBudget {
 public:
  static CodeBudget& of_process();

  // Calls `use` once there is room. One that is larger than the budget gets it alone.
  void with_room_for(u64 bytes, const std::function<void()>& use);
  // As parallel_for.
  void share(llvm::ThreadPoolInterface* pool, size_t count, const std::function<void(size_t)>& step);

 private:
  struct Loop;

  std::mutex mutex_;
  std::condition_variable changed_;
  u64 used_ = 0;
  std::list<std::shared_ptr<Loop>> loops_;
};

}  // namespace lanediff
