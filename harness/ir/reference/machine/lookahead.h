#pragma once

// Runs a grid's later workgroups on other threads, each share with a memory of its own. When the main run
// comes to a share, it takes the outcome over if the two have not met in memory, and otherwise runs the share
// itself. So the result is always that of one thread.

#include <future>

#include "reference/machine/machine.h"

namespace lanediff::reference {

class Lookahead {
 public:
  // `next` is the first workgroup that `main` has not run.
  Lookahead(const Machine& main, const ReferenceOptions& options, u64 next);
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;
  ~Lookahead() { is_over_ = true; }

  // Returns the workgroup that `main` is to go on with, which is `next` unless it has taken shares over.
  u64 catch_up(Machine& main, u64 next);

 private:
  struct Share {
    u64 first = 0;
    u64 end = 0;
    OpenSets open_sets;
    std::optional<Machine> machine;
    std::future<bool> has_ended;
  };

  std::atomic<bool> is_over_ = false;
  std::deque<Share> shares_;
};

}  // namespace lanediff::reference
