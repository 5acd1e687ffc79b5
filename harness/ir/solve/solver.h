#pragma once

#include <functional>

#include "solve/edges.h"
#include "solve/smt.h"

namespace lanediff::solve {

// Proposes inputs that bring a work-item to a goal. Only a run can tell whether they do.
class Solver {
 public:
  // The largest magnitude that some bytes should get, as for a size. Nothing if any will do, and 0 if they
  // must stay.
  using Limit = std::function<std::optional<u64>(const Place&)>;

  // It changes as few inputs as it can, and moves no address far. Nothing is changed for a goal that already
  // holds. `most_steps` bounds Z3.
  std::optional<Patches> solve(Trace& trace, const Goal& goal, const Limit& limit, u64 most_steps);

  // Each takes about as long as a step of the IR interpreter.
  u64 steps_spent() const;

 private:
  struct Candidate {
    Place place;
    TermId term;
    std::optional<u64> limit;
  };

  std::optional<Patches> reach(Trace& trace, const Goal& goal, const Limit& limit, u64 most_steps);
  bool holds_under(const Trace& trace, const Goal& goal, const Assignment& values);
  std::optional<Assignment> ask_z3(Trace& trace, const Goal& goal, std::span<const Candidate> candidates,
                                   u64 most_steps);

  Smt smt_;
  u64 terms_computed_ = 0;
  u64 z3_steps_ = 0;
};

}  // namespace lanediff::solve
