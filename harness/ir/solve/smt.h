#pragma once

#include <map>
#include <memory>

#include "solve/formula.h"

namespace z3 {
class context;
}

namespace lanediff::solve {

using Assignment = std::map<TermId, u64>;

// Asks Z3. Its time is counted in its own steps, so the same questions always get the same answers.
class Smt {
 public:
  struct Answer {
    std::optional<Assignment> values;
    bool is_impossible = false;
    u64 steps = 0;
  };

  Smt();
  ~Smt();

  // Seeks values of the `free` variables that make each of `truths` 1. Any other variable, and any opaque
  // term, keeps its value. So does whatever depends on those alone.
  Answer solve(const Formula& formula, std::span<const TermId> truths, std::span<const TermId> free,
               u64 most_steps);

 private:
  // Made at the first question, as it takes longer than most.
  std::unique_ptr<z3::context> context_;
  u64 steps_ = 0;
};

}  // namespace lanediff::solve
