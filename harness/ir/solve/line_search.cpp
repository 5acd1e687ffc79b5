#include "solve/line_search.h"

#include <algorithm>

namespace lanediff::solve {
namespace {

using Wide = __int128;

// Values in their order. Both zeros of a float are alike.
Wide rank_of(const Term& like, u64 bits, bool is_signed) {
  if (like.mantissa_bits != 0)
    return (bits & like.sign_bit()) != 0 ? -Wide{bits ^ like.sign_bit()} : Wide{bits};
  return is_signed ? Wide{sign_extend(bits, like.width)} : Wide{bits};
}

u64 bits_at(const Term& like, Wide rank) {
  const bool has_sign_bit = like.mantissa_bits != 0 && rank < 0;
  return (has_sign_bit ? static_cast<u64>(-rank) | like.sign_bit() : static_cast<u64>(rank)) & like.mask();
}

class LineSearch {
 public:
  LineSearch(const Formula& formula, std::span<const TermId> cone, const Goal& goal, TermId variable,
             const std::function<bool(u64)>& is_accepted, u64& work)
      : formula_(formula), goal_(goal), variable_(formula[variable]), is_accepted_(is_accepted), work_(work) {
    const auto slot_of = [&](TermId id) -> size_t {
      return std::ranges::lower_bound(cone, id) - cone.begin();
    };
    std::vector<bool> moves(cone.size());
    moves[own_ = slot_of(variable)] = true;
    for (const TermId id : cone) {
      Step step{&formula[id], values_.size()};
      std::ranges::transform(step.term->inputs(), step.inputs.begin(), slot_of);
      values_.push_back(step.term->value);
      if (std::ranges::none_of(step.term->inputs(), [&](TermId input) { return moves[slot_of(input)]; }))
        continue;
      moves[step.result] = true;
      steps_.push_back(step);
    }
    sides_ = {slot_of(goal.term), slot_of(goal.other)};
    work_ += cone.size();
  }

  bool run() {
    const std::optional<Wide> start = distance_at(variable_.value);
    if (!start) return false;
    const u64 wanted = formula_[goal_.other].value;
    for (const u64 guess : {wanted, wanted ^ variable_.sign_bit(), moved_by(-*start), moved_by(*start)}) {
      if (offer(guess & variable_.mask())) return true;
    }
    const bool are_integers = variable_.mantissa_bits == 0 && formula_[goal_.term].mantissa_bits == 0;
    return (are_integers && offer(from_lowest_bit())) || bisect(*start, 1) || bisect(*start, -1) ||
           (are_integers && offer(from_highest_bit()));
  }

 private:
  struct Step {
    const Term* term;
    size_t result;
    std::array<size_t, Term::kMostInputs> inputs{};
  };

  u64 moved_by(Wide places) const {
    return bits_at(variable_, rank_of(variable_, variable_.value, goal_.is_signed) + places);
  }

  // Nothing where that makes poison.
  std::optional<Wide> distance_at(u64 value) {
    work_ += steps_.size() + 1;
    values_[own_] = value;
    for (const Step& step : steps_) {
      std::array<u64, Term::kMostInputs> inputs;
      std::ranges::transform(step.inputs, inputs.begin(), [&](size_t slot) { return values_[slot]; });
      const std::optional<u64> result = formula_.compute(*step.term, inputs);
      if (!result) return std::nullopt;
      values_[step.result] = *result;
    }
    return distance_from(goal_, formula_, values_[sides_[0]], values_[sides_[1]]);
  }

  bool offer(u64 value) { return distance_at(value) == 0 && is_accepted_(value); }

  // Flips each bit in turn, and keeps it if that makes `score` rise.
  u64 climb(bool rises, const auto& score) {
    u64 best = variable_.value;
    int best_score = score(best);
    for (unsigned i = 0; i < variable_.width; ++i) {
      const u64 flipped = best ^ u64{1} << (rises ? i : variable_.width - 1 - i);
      if (const int own = score(flipped); own > best_score)
        std::tie(best, best_score) = std::pair(flipped, own);
    }
    return best;
  }

  // No sum or product changes a bit below those that change in its inputs.
  u64 from_lowest_bit() {
    return climb(true, [&](u64 value) {
      const std::optional<Wide> distance = distance_at(value);
      return distance ? std::countr_zero(static_cast<u64>(*distance)) : -1;
    });
  }

  // For bits that are only moved, masked or flipped.
  u64 from_highest_bit() {
    return climb(false, [&](u64 value) {
      if (!distance_at(value)) return -1;
      return std::countl_zero((values_[sides_[0]] ^ (values_[sides_[1]] + goal_.offset)) &
                              formula_[goal_.term].mask());
    });
  }

  // Doubles its stride until the goal is passed, and then halves it.
  bool bisect(Wide start, int direction) {
    const auto is_short = [&](Wide places) {
      const std::optional<Wide> distance = distance_at(moved_by(direction * places));
      return distance && *distance != 0 && (*distance < 0) == (start < 0);
    };
    // Floats end at an infinity, and integers go round.
    const Wide infinity = (variable_.sign_bit() - 1) & ~low_bits(variable_.mantissa_bits);
    const Wide span = variable_.mantissa_bits != 0
                          ? infinity - direction * rank_of(variable_, variable_.value, true)
                          : Wide{variable_.mask()};
    Wide near = 0;
    Wide far = 1;
    for (; near < span && is_short(far); far = std::min(2 * far, span)) near = far;
    if (near >= span) return false;
    while (far - near > 1) (is_short((near + far) / 2) ? near : far) = (near + far) / 2;
    return offer(moved_by(direction * far));
  }

  const Formula& formula_;
  const Goal& goal_;
  const Term& variable_;
  const std::function<bool(u64)>& is_accepted_;
  u64& work_;
  // For each term of the cone.
  std::vector<u64> values_;
  size_t own_ = 0;
  std::array<size_t, 2> sides_{};
  // Those that the variable moves.
  std::vector<Step> steps_;
};

}  // namespace

Wide distance_from(const Goal& goal, const Formula& formula, u64 term, u64 other) {
  const Term& like = formula[goal.term];
  const Wide distance =
      rank_of(like, term, goal.is_signed) - rank_of(like, other, goal.is_signed) - goal.offset;
  if (like.mantissa_bits == 0) return (static_cast<u64>(distance) & like.mask()) == 0 ? 0 : distance;
  // A zero that is asked for by its bits must have that sign.
  const bool is_other_zero = distance == 0 && goal.offset == 0 && !goal.is_essential && term != other;
  return is_other_zero ? (term == 0 ? 1 : -1) : distance;
}

bool search_line(const Formula& formula, std::span<const TermId> cone, const Goal& goal, TermId variable,
                 const std::function<bool(u64)>& is_accepted, u64& work) {
  return LineSearch(formula, cone, goal, variable, is_accepted, work).run();
}

}  // namespace lanediff::solve
