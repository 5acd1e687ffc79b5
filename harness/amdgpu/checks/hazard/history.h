#pragma once

#include <compare>

#include "checks/hazard/rules.h"

namespace lanediff::hazard {

// The rows that hold on one processor. A RowSet has one bit for each.
class Rulebook {
 public:
  using RowSet = u64;

  explicit Rulebook(const Subtarget& of);

  // The rows that still ask for something after so many wait states.
  RowSet unmet_after(unsigned elapsed) const { return elapsed < unmet_.size() ? unmet_[elapsed] : 0; }

  // Those in which it is the earlier instruction.
  RowSet opened_by(const Step& step) const;

  const Subtarget& subtarget;
  std::vector<const Row*> rows;

 private:
  std::vector<RowSet> unmet_;
  // Many rows have the same earlier side.
  std::vector<std::pair<Operands, RowSet>> openers_;
};

// An instruction that comes too soon after `earlier`.
struct Clash {
  const Row* row;
  const Instruction* earlier;
  Reg reg;
  unsigned elapsed;
  Waits waits;

  Alarm::Weight weight() const {
    return elapsed < waits.needed() ? Alarm::Weight::Finding : Alarm::Weight::Note;
  }
};

// As much of a wave's path as can still clash with what follows.
class History {
 public:
  std::vector<Clash> clashes_with(const Step& later, const Rulebook& rulebook) const;
  void append(const Step& step, const Rulebook& rulebook);

  bool holds(const Instruction& instruction) const {
    return std::ranges::any_of(recent_,
                               [&](const Recent& recent) { return recent.step.instruction == &instruction; });
  }

  auto operator<=>(const History&) const = default;

 private:
  struct Recent {
    Step step;
    unsigned elapsed;
    // Those in which it is the earlier instruction, and which have not yet been met.
    Rulebook::RowSet open_rows;
    Kinds between = 0;

    auto key() const { return std::tuple(step.instruction, elapsed, open_rows, between); }
    bool operator==(const Recent& other) const { return key() == other.key(); }
    std::strong_ordering operator<=>(const Recent& other) const { return key() <=> other.key(); }
  };

  std::optional<Clash> clash_in(RegisterRange operand, const Step& later, unsigned row_index,
                                const Rulebook& rulebook) const;

  // Oldest first.
  std::vector<Recent> recent_;
};

}  // namespace lanediff::hazard
