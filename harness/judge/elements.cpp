#include "judge/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "emulator/address_map.h"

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
  if (!other) return *this;
  Difference rest{.flags = std::vector<bool>(flags.size())};
  for (u64 element = 0; element < flags.size(); ++element) {
    if (flags[element] && !other.flags[element]) rest.add(element);
  }
  return rest;
}

void Difference::include(const Difference& other) {
  if (flags.size() < other.flags.size()) flags.resize(other.flags.size());
  for (u64 element = 0; element < other.flags.size(); ++element) {
    if (other.flags[element] && !flags[element]) add(element);
  }
}

double median_magnitude(ScalarType type, const Bytes& content) {
  std::vector<double> magnitudes;
  for (size_t at = 0; at < content.size(); at += size_of(type)) {
    if (const double value = float_at(type, &content[at]); std::isfinite(value))
      magnitudes.push_back(std::fabs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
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

Difference compare_elements(ScalarType type, const Bytes& expected, const Bytes& found, double tolerance) {
  if (!is_float(type)) return differing(type, expected, found, [](size_t) { return true; });
  std::optional<double> typical;
  return differing(type, expected, found, [&](size_t at) {
    const double a = float_at(type, &expected[at]);
    const double b = float_at(type, &found[at]);
    if (std::isnan(a) && std::isnan(b)) return false;
    if (tolerance == 0 || !std::isfinite(a) || !std::isfinite(b)) return true;
    if (!typical) typical = median_magnitude(type, expected);
    return std::fabs(a - b) > tolerance * std::max({std::fabs(a), std::fabs(b), *typical});
  });
}

Difference build_dependent_addresses(ScalarType type, const Bytes& first, const Bytes& second) {
  return differing(type, first, second, [&](size_t at) {
    const size_t word = at / 8 * 8;
    if (word + 8 > first.size()) return false;
    const u64 a = load<u64>(&first[word]);
    const u64 b = load<u64>(&second[word]);
    return is_build_dependent_address(a) && a >> 32 == b >> 32;
  });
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
