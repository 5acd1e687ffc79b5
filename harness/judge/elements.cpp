#include "judge/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanediff {
namespace {

// `counts` is asked only about elements whose bytes differ.
template <class Counts>
Difference differing(ScalarType type, const Bytes& first, const Bytes& second, Counts counts) {
  Difference difference;
  if (first == second) return difference;
  const unsigned size = size_of(type);
  difference.flags.resize(first.size() / size);
  for (size_t at = 0; at < first.size(); at += size) {
    if (std::memcmp(&first[at], &second[at], size) != 0 && counts(at)) difference.add(at / size);
  }
  return difference;
}

}  // namespace

void Difference::add(u64 element) {
  if (count++ == 0 || element < first) first = element;
  flags[element] = true;
}

Difference Difference::without(const Difference& other) const {
  return other ? where([&](u64 element) { return !other.has(element); }) : *this;
}

void Difference::include(const Difference& other) {
  if (!other) return;
  if (count == 0) {
    *this = other;
    return;
  }
  for (u64 element = other.first; element < other.flags.size(); ++element) {
    if (other.flags[element] && !flags[element]) add(element);
  }
}

double default_tolerance(ScalarType type) {
  switch (type) {
    case ScalarType::BF16: return 0x1p-6;
    case ScalarType::F16: return 0x1p-8;
    case ScalarType::F32: return 1e-5;
    case ScalarType::F64: return 1e-13;
    default: return 0;
  }
}

bool is_within(double a, double b, double tolerance, double absolute_tolerance) {
  return std::isfinite(a) && std::isfinite(b) && (tolerance != 0 || absolute_tolerance != 0) &&
         std::fabs(a - b) <= absolute_tolerance + tolerance * std::max(std::fabs(a), std::fabs(b));
}

Difference compare_elements(ScalarType type, const Bytes& expected, const Bytes& found, double tolerance,
                            double absolute_tolerance) {
  if (!is_float(type)) return differing(type, expected, found, [](size_t) { return true; });
  return differing(type, expected, found, [&](size_t at) {
    const double a = float_at(type, &expected[at]);
    const double b = float_at(type, &found[at]);
    return !(std::isnan(a) && std::isnan(b)) && !is_within(a, b, tolerance, absolute_tolerance);
  });
}

Difference differing_elements(const Buffer& buffer, const Bytes& first, const Bytes& second) {
  if (!buffer.is_type_guessed) return compare_elements(buffer.type, first, second);
  const unsigned size = size_of(buffer.type);
  // By its upper 16 bits: that of a half, of a bfloat or a float, or of a double.
  const auto is_usual_nan = [&](const u8* element) {
    u64 word = 0;
    std::memcpy(&word, element, size);
    const u64 top = word >> (8 * size - 16) & 0x7fff;
    return (word & low_bits(8 * size - 16)) == 0 && (top == 0x7fc0 || top == (size == 2 ? 0x7e00 : 0x7ff8));
  };
  return differing(buffer.type, first, second, [&](size_t at) {
    return size == 1 || !is_usual_nan(&first[at]) || !is_usual_nan(&second[at]);
  });
}

Difference changed_elements(const Buffer& buffer, const Bytes& content) {
  return differing(buffer.type, buffer.initial, content, [](size_t) { return true; });
}

bool are_shuffled(const Buffer& buffer, const Bytes& first, const Bytes& second) {
  const unsigned size = size_of(buffer.type);
  std::array<std::vector<u64>, 2> values;
  for (size_t at = 0; at < first.size(); at += size) {
    if (std::memcmp(&first[at], &second[at], size) == 0) continue;
    std::memcpy(&values[0].emplace_back(), &first[at], size);
    std::memcpy(&values[1].emplace_back(), &second[at], size);
  }
  for (std::vector<u64>& some : values) std::ranges::sort(some);
  return values[0] == values[1];
}

std::string element_text(ScalarType type, const Bytes& content, u64 element) {
  const unsigned size = size_of(type);
  const u8* at = &content[element * size];
  if (is_float(type) || is_signed_integer(type)) return decimal_text(type, at);
  u64 value = 0;
  std::memcpy(&value, at, size);
  return fmt::format("{:#0{}x}", value, 2 + 2 * size);
}

std::string share_of_buffer(const Buffer& buffer, u64 count) {
  const unsigned size = size_of(buffer.type);
  return fmt::format("{} of {} {} of `{}`", count, buffer.initial.size() / size,
                     size == 4 && !is_float(buffer.type) ? "words" : "elements", buffer.name);
}

}  // namespace lanediff
