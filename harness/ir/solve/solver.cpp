#include "solve/solver.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "solve/line_search.h"

namespace lanediff::solve {
namespace {

constexpr size_t kMostVariables = 6;
constexpr u64 kFarthestMove = 1 << 20;
constexpr u64 kTermsInAStep = 8;
// What a question costs before Z3's first step.
constexpr u64 kStepsPerQuestion = 3000;

u64 magnitude_of(u64 value, unsigned width) {
  const i64 number = sign_extend(value, width);
  return number < 0 ? -static_cast<u64>(number) : number;
}

// Whether `term` lies within `distance` of `centre`.
TermId is_near(Formula& formula, TermId term, u64 centre, u64 distance) {
  const unsigned width = formula[term].width;
  distance = std::min(distance, low_bits(width - 1));
  const TermId shifted =
      formula.apply(Kind::Subtract, width, {term, formula.constant(centre - distance, width)});
  return formula.apply(Kind::AtMost, 1, {shifted, formula.constant(2 * distance, width)});
}

}  // namespace

u64 Solver::steps_spent() const { return terms_computed_ / kTermsInAStep + z3_steps_; }

bool Solver::holds_under(const Trace& trace, const Goal& goal, const Assignment& values) {
  const Formula& formula = trace.formula;
  std::vector<u64> now(formula.size());
  // Poison counts only where it is used, and there a run will tell.
  std::vector<bool> is_poison(formula.size());
  for (TermId id = 1; id < formula.size(); ++id) {
    const Term& term = formula[id];
    std::array<u64, Term::kMostInputs> inputs{};
    bool has_moved = false;
    for (size_t i = 0; const TermId input : term.inputs()) {
      has_moved |= (inputs[i++] = now[input]) != formula[input].value;
      is_poison[id] = is_poison[id] || (is_poison[input] && term.kind != Kind::Select);
    }
    const auto given = term.kind == Kind::Variable ? values.find(id) : values.end();
    const std::optional<u64> value = given != values.end() ? given->second
                                     : has_moved           ? formula.compute(term, inputs)
                                                           : term.value;
    now[id] = value.value_or(term.value);
    is_poison[id] = is_poison[id] || !value;
  }
  terms_computed_ += formula.size() / 2;
  const auto stays = [&](TermId id) { return !is_poison[id] && now[id] == formula[id].value; };
  const auto stays_near = [&](TermId id) {
    return magnitude_of(now[id] - formula[id].value, formula[id].width) <= kFarthestMove;
  };
  // Beyond the first branch that turns, the trace's addresses mean nothing.
  const auto turned = std::ranges::find_if_not(trace.conditions, stays);
  const TermId end = turned != trace.conditions.end() ? *turned : formula.size();
  return std::cmp_greater_equal(turned - trace.conditions.begin(), goal.conditions) &&
         !is_poison[goal.term] && !is_poison[goal.other] &&
         distance_from(goal, formula, now[goal.term], now[goal.other]) == 0 &&
         std::ranges::all_of(goal.gates, [&](const auto& gate) { return now[gate.first] == gate.second; }) &&
         std::ranges::all_of(trace.addresses, [&](TermId id) { return id > end || stays_near(id); });
}

std::optional<Assignment> Solver::ask_z3(Trace& trace, const Goal& goal,
                                         std::span<const Candidate> candidates, u64 most_steps) {
  Formula formula = trace.formula;
  const unsigned width = formula[goal.term].width;
  const auto equals = [&](TermId a, TermId b) { return formula.apply(Kind::Equal, 1, {a, b}); };
  std::vector truths{
      equals(goal.term, formula.apply(Kind::Add, width, {goal.other, formula.constant(goal.offset, width)}))};
  std::vector<TermId> free;
  std::vector<bool> moves(trace.formula.size());
  for (const auto& [place, term, limit] : candidates) {
    free.push_back(term);
    moves[term] = true;
    if (limit) truths.push_back(is_near(formula, term, 0, *limit));
  }
  for (TermId id = 1; id < moves.size(); ++id) {
    const auto is_moved = [&](TermId input) -> bool { return moves[input]; };
    if (formula[id].kind != Kind::Opaque && std::ranges::any_of(formula[id].inputs(), is_moved))
      moves[id] = true;
  }
  if (!moves[goal.term] && !moves[goal.other]) return std::nullopt;
  for (const auto& [gate, value] : goal.gates) truths.push_back(equals(gate, formula.constant(value, 1)));
  for (const TermId id : std::span(trace.conditions).first(goal.conditions)) {
    if (moves[id]) truths.push_back(equals(id, formula.constant(formula[id].value, formula[id].width)));
  }
  Smt::Answer answer = smt_.solve(formula, truths, free, most_steps);
  z3_steps_ += answer.steps + kStepsPerQuestion;
  return answer.values && holds_under(trace, goal, *answer.values) ? std::move(answer.values) : std::nullopt;
}

std::optional<Patches> Solver::solve(Trace& trace, const Goal& goal, const Limit& limit, u64 most_steps) {
  if (std::optional<Patches> patches = reach(trace, goal, limit, most_steps); patches || goal.gates.empty())
    return patches;
  Goal alone = goal;
  alone.gates.clear();
  return reach(trace, alone, limit, most_steps);
}

std::optional<Patches> Solver::reach(Trace& trace, const Goal& goal, const Limit& limit, u64 most_steps) {
  const Formula& formula = trace.formula;
  const auto is_open = [&](const auto& gate) { return formula[gate.first].value == gate.second; };
  if (distance_from(goal, formula, formula[goal.term].value, formula[goal.other].value) == 0 &&
      std::ranges::all_of(goal.gates, is_open))
    return Patches{};
  std::vector roots{goal.term, goal.other};
  for (const auto& gate : goal.gates) roots.push_back(gate.first);
  const std::vector<TermId> cone = formula.cone_of(roots);
  std::vector<Candidate> candidates;
  for (const auto& [place, term] : trace.variables) {
    if (std::ranges::binary_search(cone, term) && limit(place) != 0U)
      candidates.push_back({place, term, limit(place)});
  }
  terms_computed_ += cone.size() + trace.variables.size();
  // Data before sizes, and what was read last before what a whole sum hangs on.
  std::ranges::sort(candidates, {},
                    [](const Candidate& one) { return std::pair(one.limit.has_value(), ~one.term); });
  candidates.resize(std::min(candidates.size(), kMostVariables));

  for (const Candidate& one : candidates) {
    Patches found;
    const auto is_accepted = [&](u64 value) {
      found = {{one.place, value}};
      return magnitude_of(value, formula[one.term].width) <= one.limit.value_or(~u64{0}) &&
             holds_under(trace, goal, {{one.term, value}});
    };
    if (search_line(formula, cone, goal, one.term, is_accepted, terms_computed_)) return found;
  }
  if (!goal.is_essential || formula[goal.term].mantissa_bits != 0 || most_steps == 0) return std::nullopt;
  const std::optional<Assignment> values = ask_z3(trace, goal, candidates, most_steps);
  if (!values) return std::nullopt;
  Patches patches;
  for (const Candidate& one : candidates) {
    if (values->contains(one.term) && values->at(one.term) != formula[one.term].value)
      patches[one.place] = values->at(one.term);
  }
  return patches;
}

}  // namespace lanediff::solve
