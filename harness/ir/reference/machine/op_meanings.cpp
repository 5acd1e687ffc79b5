#include "reference/machine/op_meanings.h"

#include "reference/machine/operations/control.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/integers.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

using solve::Kind;
using enum solve::Spot::Role;

// In the order of Integer.
constexpr auto kOfIntegers = std::to_array<OpMeaning>({
    {Kind::Add, Sum, true},
    {Kind::Subtract, Difference, true},
    {Kind::Multiply, Product},
    {Kind::ShiftLeft, Shift},
    {Kind::ShiftRight, Shift},
    {Kind::ShiftRightSigned, Shift},
    {Kind::And},
    {Kind::Or},
    {Kind::Xor},
    {Kind::Divide, Quotient},
    {Kind::DivideSigned, Quotient, true},
    {Kind::Remainder, Quotient},
    {Kind::RemainderSigned, Quotient, true},
    {Kind::Equal, Comparison, true},
    {Kind::Unequal, Comparison, true},
    {Kind::Less, Comparison},
    {Kind::AtMost, Comparison},
    {Kind::LessSigned, Comparison, true},
    {Kind::AtMostSigned, Comparison, true},
    {Kind::Resize},
    {Kind::ExtendSigned, Extension},
    {Kind::Opaque},
});

std::map<Rule, OpMeaning> meanings_by_rule() {
  std::map<Rule, OpMeaning> meanings{
      {select_rule, {Kind::Select}},
      {freeze_rule, {Kind::Resize}},
      {range_rule, {Kind::Resize}},
      {compare_floats_rule, {.role = Comparison}},
      {float_to_integer_rule, {.role = ToWholeNumber}},
      {integer_to_float_rule, {.role = ToFloat}},
      {float_rule<kConversion>, {.role = Narrowing}},
  };
  const auto add = [&](OpMeaning meaning, std::initializer_list<std::string_view> names) {
    for (const std::span<const NamedRule> table :
         {integer_intrinsics(), float_intrinsics(), amdgpu_float_intrinsics()}) {
      for (const NamedRule& named : table) {
        if (std::ranges::count(names, named.name) != 0) meanings.emplace(named.rule, meaning);
      }
    }
  };
  add({Kind::Least, Comparison}, {"umin"});
  add({Kind::Greatest, Comparison}, {"umax"});
  add({Kind::LeastSigned, Comparison, true}, {"smin"});
  add({Kind::GreatestSigned, Comparison, true}, {"smax"});
  add({.role = Comparison},
      {"scmp", "ucmp", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum", "amdgcn.fmed3"});
  add({.role = Sum}, {"sadd.sat", "uadd.sat", "sadd.with.overflow", "uadd.with.overflow"});
  add({.role = Difference}, {"ssub.sat", "usub.sat", "ssub.with.overflow", "usub.with.overflow"});
  add({.role = Product}, {"smul.with.overflow", "umul.with.overflow", "amdgcn.mul.i24", "amdgcn.mul.u24"});
  add({.role = Shift}, {"sshl.sat", "ushl.sat", "amdgcn.ubfe", "amdgcn.sbfe"});
  add({.role = Shift, .second = 2}, {"fshl", "fshr", "amdgcn.alignbit"});
  add({.role = BitCount}, {"abs", "ctpop", "ctlz", "cttz", "amdgcn.sffbh"});
  add({.role = ToWholeNumber}, {"floor", "ceil", "trunc", "rint", "round", "lrint", "lround", "fptosi.sat",
                                "fptoui.sat", "amdgcn.fract"});
  add({.role = Classification},
      {"is.fpclass", "fabs", "sqrt", "frexp", "amdgcn.frexp.mant", "amdgcn.frexp.exp"});
  return meanings;
}

}  // namespace

OpMeaning meaning_of(const Op& op) {
  if (const std::optional<Integer> operation = integer_operation_of(op))
    return kOfIntegers[static_cast<size_t>(*operation)];
  static const std::map<Rule, OpMeaning> meanings = meanings_by_rule();
  const auto found = meanings.find(op.rule);
  OpMeaning meaning = found != meanings.end() ? found->second : OpMeaning{};
  if (meaning.role == ToFloat) meaning.is_signed = op.immediate != 0;
  if (meaning.role == Narrowing && mantissa_bits(op.format) >= mantissa_bits(op.input_format))
    meaning.role = Classification;
  return meaning;
}

}  // namespace lanediff::reference
