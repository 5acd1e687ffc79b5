#include "solve/formula.h"

#include <algorithm>

namespace lanediff::solve {

TermId Formula::add(const Term& term) {
  terms_.push_back(term);
  return terms_.size() - 1;
}

TermId Formula::apply(Kind kind, unsigned width, std::initializer_list<TermId> inputs) {
  Term term{.kind = kind, .width = static_cast<u8>(width), .input_count = static_cast<u8>(inputs.size())};
  std::array<u64, Term::kMostInputs> values{};
  std::ranges::copy(inputs, term.input_room.begin());
  std::ranges::transform(inputs, values.begin(), [&](TermId input) { return terms_[input].value; });
  term.value = compute(term, values).value_or(0);
  return add(term);
}

std::optional<u64> Formula::compute(const Term& term, std::span<const u64> inputs) const {
  if (term.compute != nullptr) return term.compute(term.context, inputs.first(term.input_count));
  const u64 a = inputs[0];
  const u64 b = inputs[1];
  const unsigned width = terms_[term.input_room[0]].width;
  const i64 signed_a = sign_extend(a, width);
  const i64 signed_b = sign_extend(b, width);
  const auto cut = [&](u64 whole) { return std::optional(whole & term.mask()); };
  switch (term.kind) {
    case Kind::Add: return cut(a + b);
    case Kind::Subtract: return cut(a - b);
    case Kind::Multiply: return cut(a * b);
    case Kind::ShiftLeft: return cut(b < width ? a << b : 0);
    case Kind::ShiftRight: return cut(b < width ? a >> b : 0);
    case Kind::ShiftRightSigned: return cut(signed_a >> std::min<u64>(b, 63));
    case Kind::And: return a & b;
    case Kind::Or: return a | b;
    case Kind::Xor: return a ^ b;
    case Kind::Divide: return b != 0 ? cut(a / b) : std::nullopt;
    case Kind::Remainder: return b != 0 ? cut(a % b) : std::nullopt;
    case Kind::DivideSigned: return b != 0 ? cut(__int128{signed_a} / signed_b) : std::nullopt;
    case Kind::RemainderSigned: return b != 0 ? cut(__int128{signed_a} % signed_b) : std::nullopt;
    case Kind::Equal: return a == b;
    case Kind::Unequal: return a != b;
    case Kind::Less: return a < b;
    case Kind::AtMost: return a <= b;
    case Kind::LessSigned: return signed_a < signed_b;
    case Kind::AtMostSigned: return signed_a <= signed_b;
    case Kind::Resize: return cut(a);
    case Kind::ExtendSigned: return cut(signed_a);
    case Kind::Least: return std::min(a, b);
    case Kind::Greatest: return std::max(a, b);
    case Kind::LeastSigned: return signed_a < signed_b ? a : b;
    case Kind::GreatestSigned: return signed_a < signed_b ? b : a;
    case Kind::Select: return inputs[a != 0 ? 1 : 2];
    default: return std::nullopt;
  }
}

std::vector<TermId> Formula::cone_of(std::span<const TermId> roots) const {
  std::vector<bool> is_in(terms_.size());
  std::vector<TermId> cone;
  const auto include = [&](TermId id) {
    if (!is_in[id]) cone.push_back(id);
    is_in[id] = true;
  };
  std::ranges::for_each(roots, include);
  for (size_t i = 0; i != cone.size(); ++i) std::ranges::for_each(terms_[cone[i]].inputs(), include);
  std::ranges::sort(cone);
  return cone;
}

}  // namespace lanediff::solve
