#pragma once

#include "infer/scout.h"
#include "solve/solver.h"

namespace lanediff {

// Follows survivors symbolically, and tries the launches that the solver proposes.
class Questions {
 public:
  Questions(Scout& scout, const Profile& profile, unsigned effort)
      : scout_(scout), profile_(profile), effort_(effort) {}

  // Seeks to send the branches of `kept` to blocks that are not `reached`. `keep` may add to both.
  void open_branches(const std::vector<const Survivor*>& kept, const std::set<u32>& reached, u64 run_limit,
                     const std::function<void(const Survivor&)>& keep);
  // Launches that put the operations of `bases` on their edges. Machine code has others than the IR, as where
  // a division is expanded.
  enum class Code : u8 { Ir, Machine };
  std::vector<const Survivor*> reach_edges(std::span<const Survivor* const> bases, u64 run_limit, Code code);

 private:
  class EdgeRound;

  u64 steps_spent() const { return scout_.steps_spent() + solver_.steps_spent() + steps_to_judge_; }
  u64 steps_left() const { return budget_ - std::min(budget_, steps_spent()); }
  std::optional<solve::Patches> solve(const Survivor& base, solve::Trace& trace, const solve::Goal& goal,
                                      std::optional<u64> largest_size);
  const Survivor* attempt(const Survivor& base, const solve::Patches& patches);

  Scout& scout_;
  const Profile& profile_;
  const unsigned effort_;
  solve::Solver solver_;
  u64 budget_ = 0;
  u64 run_limit_ = 0;
  u64 steps_to_judge_ = 0;
  // By a spot's key and the number of one of its edges.
  std::set<std::pair<u64, size_t>> edges_tried_;
};

}  // namespace lanediff
