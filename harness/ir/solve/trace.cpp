#include "solve/trace.h"

namespace lanediff::solve {

TermId Trace::variable(const Place& place, Term like) {
  like.kind = Kind::Variable;
  const auto [entry, is_new] = variables.try_emplace(place);
  return is_new ? entry->second = formula.add(like) : entry->second;
}

void Trace::add(Spot spot) {
  constexpr unsigned kMostRuns = 4;
  spot.conditions = conditions.size();
  if (++runs_[spot.key] <= kMostRuns) spots.push_back(spot);
}

}  // namespace lanediff::solve
