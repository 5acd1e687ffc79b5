#include "solve/edges.h"

#include <cmath>

#include "support/small_floats.h"

namespace lanediff::solve {
namespace {

constexpr u64 kOnes = ~u64{0};

u64 float_bits(const Term& like, double value) {
  switch (like.mantissa_bits) {
    case 7: return BFloat16::from(value).bits;
    case 10: return Half::from(value).bits;
    case 23: return std::bit_cast<u32>(static_cast<float>(value));
    default: return std::bit_cast<u64>(value);
  }
}

// What `user` does with the one-bit term `result`: the other condition that decides whether it matters.
std::optional<std::pair<TermId, u64>> gate_in(const Formula& formula, const Term& user, TermId result) {
  const std::span<const TermId> in = user.inputs();
  if (user.width == 1 && (user.kind == Kind::And || user.kind == Kind::Or))
    return std::pair(in[in[0] == result ? 1 : 0], user.kind == Kind::And ? 1 : 0);
  if (user.kind != Kind::Select) return std::nullopt;
  if (in[0] != result) return std::pair(in[0], in[1] == result ? 1 : 0);
  for (const size_t arm : {1, 2}) {
    if (user.width == 1 && formula[in[arm]].kind == Kind::Constant)
      return std::pair(in[3 - arm], formula[in[arm]].value ^ 1);
  }
  return std::nullopt;
}

std::vector<std::pair<TermId, u64>> gates_of(const Spot& comparison, const Formula& formula) {
  constexpr TermId kReach = 256;
  std::vector<std::pair<TermId, u64>> gates;
  TermId result = 0;
  const TermId first = std::max(comparison.a, comparison.b);
  for (TermId id = first + 1; id < std::min(formula.size(), first + kReach); ++id) {
    const Term& user = formula[id];
    const auto uses = [&](TermId input) { return std::ranges::count(user.inputs(), input) != 0; };
    if (result == 0 ? user.width != 1 || !uses(comparison.a) || !uses(comparison.b) : !uses(result)) continue;
    const auto gate = result != 0 ? gate_in(formula, user, result) : std::nullopt;
    if (gate && formula[gate->first].kind != Kind::Constant) gates.push_back(*gate);
    if (user.width != 1) break;
    result = id;
  }
  return gates;
}

class Edges {
 public:
  Edges(const Spot& spot, Formula& formula)
      : spot_(spot), formula_(formula), a_(formula[spot.a]), b_(formula[spot.b]), top_(a_.sign_bit()) {}

  std::vector<Goal> all() && {
    using enum Spot::Role;
    switch (spot_.role) {
      case Branch: add(spot_.a, spot_.b, 0, true); break;
      case Comparison: add_comparison(); break;
      case Sum: add_carries(Kind::Add); break;
      case Difference: add_carries(Kind::Subtract); break;
      case Product: add_product(); break;
      case Quotient: add_quotient(); break;
      case Shift: add_values(spot_.b, {0, a_.width - 1U, a_.width / 2U, a_.width / 2U - 1, a_.width}); break;
      case BitCount: add_values(spot_.a, {0, kOnes, 1, top_, half(), half() / 2, half() - 1}); break;
      case Extension: add_values(spot_.a, {top_, top_ - 1, kOnes}); break;
      case ToFloat: add_conversion(); break;
      case Narrowing: add_narrowing(); break;
      case ToWholeNumber: add_whole_numbers(); break;
      case Classification: add_specials(spot_.a); break;
    }
    return std::move(goals_);
  }

 private:
  // Wide values are computed in halves.
  u64 half() const { return u64{1} << a_.width / 2; }

  void add(TermId term, TermId other, i64 offset = 0, bool is_essential = false) {
    goals_.push_back({term, other, offset, spot_.is_signed, spot_.conditions, is_essential});
  }

  void add_values(TermId term, std::initializer_list<u64> values) {
    if (formula_[term].kind == Kind::Constant) return;
    for (const u64 value : values) add(term, formula_.constant(value, formula_[term].width));
  }

  void add_comparison() {
    for (const i64 offset : {0, -1, 1}) add(spot_.a, spot_.b, offset, true);
    const auto gates = gates_of(spot_, formula_);
    for (Goal& goal : goals_) goal.gates = gates;
    for (const TermId side : {spot_.a, spot_.b}) {
      if (a_.mantissa_bits != 0) add_values(side, {float_bits(a_, NAN), top_});
      if (a_.mantissa_bits == 0) add_values(side, {top_, top_ - 1});
    }
    if (a_.mantissa_bits != 0 || a_.width != 64) return;
    for (const i64 offset : {i64{1} << 32, i64{1} << 31, -(i64{1} << 31)}) add(spot_.a, spot_.b, offset);
  }

  // Just before and after it wraps, with and without a sign.
  void add_carries(Kind kind) {
    const TermId result = formula_.apply(kind, a_.width, {spot_.a, spot_.b});
    add_values(result, {0, kOnes, top_, top_ - 1});
    if (a_.width == 64) add_values(formula_.resize(result, 32), {0, kOnes});
  }

  void add_product() {
    for (const auto& [factor, other] : {std::pair{spot_.a, b_.value}, {spot_.b, a_.value}}) {
      const u64 by = std::max<u64>(other, 1);
      add_values(factor, {a_.mask() / by, a_.mask() / by + 1, (top_ - 1) / by, (top_ - 1) / by + 1});
      // Hardware has a quicker product of 24 bits.
      if (a_.width > 24) add_values(factor, {1 << 23, 1 << 24});
    }
  }

  // A reciprocal is furthest off for the largest dividends.
  void add_quotient() {
    const bool is_negative = spot_.is_signed && (b_.value & top_) != 0;
    const u64 divisor = std::max<u64>((is_negative ? -b_.value : b_.value) & b_.mask(), 1);
    const u64 most = spot_.is_signed ? top_ - 1 : a_.mask();
    for (const u64 near : {most, std::min<u64>(most / 7, 1000) + divisor, most / 3})
      add_values(spot_.a, {near / divisor * divisor, near / divisor * divisor - 1});
    add_values(spot_.a, {most, spot_.is_signed ? -(most / divisor * divisor) : top_, most + 1});
    add(spot_.a, spot_.b);
    add_values(spot_.b, {1, most, half(), half() - 1, spot_.is_signed ? kOnes : top_});
  }

  // A tie that rounds down, one that rounds up, and one that a single low bit breaks.
  void add_ties(u64 kept, unsigned dropped) {
    const u64 step = u64{1} << dropped;
    const u64 even = kept & ~(2 * step - 1);
    add_values(spot_.a,
               {even + step / 2, even + step + step / 2, even + step / 2 + 1, even + step + step / 2 - 1});
  }

  void add_conversion() {
    const unsigned digits = a_.width - (spot_.is_signed ? 1 : 0);
    if (digits > spot_.detail + 1) {
      add_ties(u64{1} << (digits - 1), digits - spot_.detail - 1);
      add_ties(u64{2} << spot_.detail, 1);
    }
    add_values(spot_.a, {top_, top_ - 1, kOnes});
  }

  void add_narrowing() {
    add_ties(float_bits(a_, 1.25), a_.mantissa_bits - spot_.detail);
    const int most = spot_.detail == 10 ? 15 : 127;
    const int digits = static_cast<int>(spot_.detail) + 1;
    // The ties at which it overflows, and underflows to zero.
    for (const double tie : {std::ldexp(2 - std::ldexp(1, -digits), most), std::ldexp(1, 1 - most - digits)})
      add_values(spot_.a, {float_bits(a_, tie), float_bits(a_, tie) - 1, float_bits(a_, tie) + 1});
  }

  void add_whole_numbers() {
    const double largest_tie = std::ldexp(1, a_.mantissa_bits) - 0.5;
    for (const double value :
         {2.5, 3.5, -0.5, -2.5, 3.0, -1.0, largest_tie, largest_tie + 1.5, 0x1p31, 0x1p32})
      add_values(spot_.a, {float_bits(a_, value)});
    for (const double value : {0.5, 1.0, -1.0, 0x1p31, 0x1p32})
      add_values(spot_.a, {float_bits(a_, value) - 1});
  }

  void add_specials(TermId term) {
    const u64 infinity = float_bits(a_, INFINITY);
    const u64 least_normal = u64{1} << a_.mantissa_bits;
    add_values(term, {0, top_, infinity, infinity | top_, float_bits(a_, NAN), least_normal, least_normal - 1,
                      (least_normal - 1) | top_, infinity - 1});
  }

  const Spot& spot_;
  Formula& formula_;
  // Copies, since the formula grows.
  const Term a_;
  const Term b_;
  const u64 top_;
  std::vector<Goal> goals_;
};

}  // namespace

std::vector<Goal> edges_of(const Spot& spot, Formula& formula) { return Edges(spot, formula).all(); }

}  // namespace lanediff::solve
