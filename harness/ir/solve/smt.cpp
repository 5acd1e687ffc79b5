#include "solve/smt.h"

#include <z3++.h>

#include <algorithm>
#include <utility>

namespace lanediff::solve {
namespace {

z3::expr resized(const z3::expr& value, unsigned width, bool is_signed) {
  const unsigned own = value.get_sort().bv_size();
  if (width <= own) return value.extract(width - 1, 0);
  return is_signed ? z3::sext(value, width - own) : z3::zext(value, width - own);
}

z3::expr meaning_of(const Term& term, const z3::expr_vector& in) {
  const z3::expr a = in[0];
  const z3::expr b = in[in.size() > 1 ? 1 : 0];
  const auto as_bit = [&](const z3::expr& truth) {
    return z3::ite(truth, a.ctx().bv_val(1, 1), a.ctx().bv_val(0, 1));
  };
  switch (term.kind) {
    case Kind::Add: return a + b;
    case Kind::Subtract: return a - b;
    case Kind::Multiply: return a * b;
    case Kind::ShiftLeft: return z3::shl(a, b);
    case Kind::ShiftRight: return z3::lshr(a, b);
    case Kind::ShiftRightSigned: return z3::ashr(a, b);
    case Kind::And: return a & b;
    case Kind::Or: return a | b;
    case Kind::Xor: return a ^ b;
    case Kind::Divide: return z3::udiv(a, b);
    case Kind::DivideSigned: return a / b;
    case Kind::Remainder: return z3::urem(a, b);
    case Kind::RemainderSigned: return z3::srem(a, b);
    case Kind::Equal: return as_bit(a == b);
    case Kind::Unequal: return as_bit(a != b);
    case Kind::Less: return as_bit(z3::ult(a, b));
    case Kind::AtMost: return as_bit(z3::ule(a, b));
    case Kind::LessSigned: return as_bit(a < b);
    case Kind::AtMostSigned: return as_bit(a <= b);
    case Kind::Least: return z3::ite(z3::ult(a, b), a, b);
    case Kind::Greatest: return z3::ite(z3::ult(a, b), b, a);
    case Kind::LeastSigned: return z3::ite(a < b, a, b);
    case Kind::GreatestSigned: return z3::ite(a < b, b, a);
    case Kind::Select: return z3::ite(a != 0, b, in[2]);
    default: return resized(a, term.width, term.kind == Kind::ExtendSigned);
  }
}

// What keeps a term from being poison or undefined behaviour.
void add_promises(z3::solver& solver, const Term& term, const z3::expr_vector& in, const z3::expr& result) {
  if (term.kind >= Kind::Divide && term.kind <= Kind::RemainderSigned) solver.add(in[1] != 0);
  if (term.kind > Kind::ShiftLeft) return;
  for (const bool is_signed : {false, true}) {
    if (!(is_signed ? term.never_wraps_signed : term.never_wraps_unsigned)) continue;
    const unsigned width = term.kind <= Kind::Subtract ? term.width + 1 : 2 * term.width;
    z3::expr_vector wide(solver.ctx());
    for (const z3::expr& input : in) wide.push_back(resized(input, width, is_signed));
    solver.add(meaning_of(term, wide) == resized(result, width, is_signed));
  }
}

u64 steps_of(const z3::stats& statistics) {
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count")
      return statistics.is_uint(i) ? statistics.uint_value(i) : static_cast<u64>(statistics.double_value(i));
  }
  return 0;
}

}  // namespace

Smt::Smt() = default;
Smt::~Smt() = default;

Smt::Answer Smt::solve(const Formula& formula, std::span<const TermId> truths, std::span<const TermId> free,
                       u64 most_steps) {
  if (!context_) context_ = std::make_unique<z3::context>();
  z3::context& context = *context_;
  z3::solver solver =
      (z3::tactic(context, "simplify") & z3::tactic(context, "bit-blast") & z3::tactic(context, "sat"))
          .mk_solver();
  context.set("rlimit", static_cast<int>(std::clamp<u64>(most_steps, 1, INT32_MAX)));

  std::map<TermId, z3::expr> moving;
  const auto expression_of = [&](TermId id) {
    const auto found = moving.find(id);
    return found != moving.end() ? found->second : context.bv_val(formula[id].value, formula[id].width);
  };
  for (const TermId id : free)
    moving.emplace(
        id, context.constant(context.int_symbol(static_cast<int>(id)), context.bv_sort(formula[id].width)));
  for (const TermId id : formula.cone_of(truths)) {
    const Term& term = formula[id];
    const auto moves = [&](TermId input) { return moving.contains(input); };
    if (term.kind >= Kind::Opaque || std::ranges::none_of(term.inputs(), moves)) continue;
    z3::expr_vector inputs(context);
    for (const TermId input : term.inputs()) inputs.push_back(expression_of(input));
    add_promises(solver, term, inputs, moving.emplace(id, meaning_of(term, inputs)).first->second);
  }
  for (const TermId truth : truths) solver.add(expression_of(truth) == 1);

  const z3::check_result result = solver.check();
  const u64 before = std::exchange(steps_, std::max(steps_, steps_of(solver.statistics())));
  Answer answer{.is_impossible = result == z3::unsat,
                .steps = result == z3::unknown ? most_steps : steps_ - before};
  if (result != z3::sat) return answer;
  const z3::model model = solver.get_model();
  answer.values.emplace();
  for (const TermId id : free) {
    // One that it has no use for is left as it was.
    if (const z3::expr value = model.eval(moving.at(id)); value.is_numeral())
      answer.values->emplace(id, value.get_numeral_uint64());
  }
  return answer;
}

}  // namespace lanediff::solve
