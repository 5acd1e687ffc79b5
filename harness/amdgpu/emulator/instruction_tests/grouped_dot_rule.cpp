#include "emulator/instruction_tests/grouped_dot_rule.h"

#include <llvm/ADT/APFloat.h>

#include <algorithm>
#include <cmath>

namespace lanediff::oracle {
namespace {

using llvm::APFloat;

const llvm::fltSemantics& format_of(std::string_view type) {
  if (type == "fp8") return APFloat::Float8E4M3FN();
  if (type == "bf8") return APFloat::Float8E5M2();
  return type == "f16" ? APFloat::IEEEhalf() : APFloat::BFloat();
}

struct Units {
  i64 count = 0;
  int power = -1000;

  void add(double term) { count += static_cast<i64>(std::floor(std::ldexp(term, -power))); }
  double value() const { return std::ldexp(static_cast<double>(count), power); }
};

Units sum_of_group(std::span<const GroupedProduct> products) {
  Units group;
  for (const auto& [a, b] : products) {
    if (a.value * b.value != 0) group.power = std::max(group.power, a.exponent + b.exponent - 24);
  }
  for (const auto& [a, b] : products) group.add(a.value * b.value);
  return group;
}

std::optional<u64> special_sum(std::span<const GroupedProduct> products, unsigned width,
                               const FloatFormat& out, u64 c) {
  const u64 factor_nan = out.default_nan() | (out.width() == 32 ? 0xa3d : 0x3d);
  const u64 invalid = width == 8 ? factor_nan : out.default_nan();
  double plain = 0;
  for (const auto& [a, b] : products) {
    if (std::isnan(a.value) || std::isnan(b.value)) return factor_nan;
    plain += a.value * b.value;
  }
  if (std::isnan(plain)) return invalid;
  if (out.is_nan(c)) return c | out.quiet_bit();
  plain += out.value(c);
  if (std::isfinite(plain)) return std::nullopt;
  return std::isnan(plain) ? invalid : out.from(plain);
}

}  // namespace

GroupedFactor::GroupedFactor(std::string_view type, u32 code) {
  const llvm::fltSemantics& format = format_of(type);
  const unsigned width = APFloat::getSizeInBits(format);
  value = APFloat(format, llvm::APInt(width, code & low_bits(width))).convertToDouble();
  exponent = std::max<int>(std::ilogb(value), APFloat::semanticsMinExponent(format));
}

u64 grouped_sum(std::span<const GroupedProduct> products, unsigned width, const FloatFormat& out, u64 c,
                bool saturates_f16) {
  if (const std::optional<u64> special = special_sum(products, width, out, c)) return *special;
  const int least = 1 - out.bias();
  Units total{.power = std::max(out.exponent(c), 1) - out.bias() - 26};
  std::vector<Units> groups;
  for (size_t first = 0; first < products.size(); first += 32 / width) {
    groups.push_back(sum_of_group(products.subspan(first, 32 / width)));
    total.power = std::max(total.power, groups.back().power);
  }
  for (const Units& group : groups) total.add(group.value());
  if (total.power <= least || std::fabs(out.value(c)) >= std::ldexp(1, total.power)) total.add(out.value(c));

  const FloatFormat& rounds_to = out.mantissa_bits == kHalf.mantissa_bits ? kHalf : kSingle;
  const u64 sum = rounds_to.from(total.value());
  if (rounds_to.is_zero(sum)) return 0;
  if (saturates_f16 && rounds_to.width() == 16 && kHalf.is_infinite(sum)) return sum - 1;
  return sum >> (rounds_to.width() - out.width());
}

u32 pointed_factors(std::string_view type, Random& random) {
  const llvm::fltSemantics& format = format_of(type);
  const unsigned width = APFloat::getSizeInBits(format);
  const unsigned mantissa = APFloat::semanticsPrecision(format) - 1;
  const unsigned bias = 1 - APFloat::semanticsMinExponent(format);
  u32 dword = 0;
  for (unsigned low = 0; low < 32; low += width) {
    const u32 field = random.one_in(64)   ? random.below(2 * bias + 2)
                      : random.one_in(16) ? 0
                                          : bias - 6 + random.below(13);
    const u32 fraction = random.one_in(4) ? 0 : random.below(1 << mantissa);
    dword |= (random.below(2) << (width - 1) | field << mantissa | fraction) << low;
  }
  return dword;
}

}  // namespace lanediff::oracle
