#include "judge/oracle.h"

#include <algorithm>
#include <cmath>

namespace lanediff {
namespace {

// A bound grows with each step, and a loose one would excuse anything. Past this many default tolerances, a
// float that is within its bound is no longer taken for right.
constexpr double kTolerancesTakenForRight = 100;

double flushed_below(ScalarType type) {
  return type == ScalarType::F64 ? 0x1p-1020 : type == ScalarType::F16 ? 0x1p-14 : 0x1p-124;
}

void take_flagged(Bytes& to, const Bytes& from, const std::vector<bool>& flags) {
  for (size_t at = 0; at < flags.size(); ++at) {
    if (flags[at]) to[at] = from[at];
  }
}

double distance_between(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::fabs(a - b);
}

bool is_in_bound(double distance, double error) { return distance <= error || std::isinf(error); }

bool is_near(ScalarType type, double value, double distance) {
  return distance == 0 || (std::isfinite(distance) &&
                           distance <= kTolerancesTakenForRight * default_tolerance(type) * std::fabs(value) +
                                           flushed_below(type));
}

}  // namespace

Oracle::Assessment Oracle::assess(const Bytes& found) const {
  if (values() == found) return {};
  Bytes right = with_undefined_bytes(values(), found);
  Bytes legal = right;
  for (const auto& [offset, type, error] : run_.approximations[index_]) {
    const double value = float_at(type, &values()[offset]);
    const double distance = distance_between(value, float_at(type, &found[offset]));
    if (!is_in_bound(distance, error)) continue;
    std::copy_n(&found[offset], size_of(type), &legal[offset]);
    if (is_near(type, value, distance)) std::copy_n(&found[offset], size_of(type), &right[offset]);
  }
  take_flagged(legal, found, run_.unsettled[index_]);
  Assessment assessment;
  if (!run_.open_choice) assessment.wrong = differing_elements(buffer_, legal, found);
  assessment.open = differing_elements(buffer_, right, found).without(assessment.wrong);
  return assessment;
}

Difference Oracle::flagged(const std::vector<bool>& bytes, unsigned least_bytes) const {
  const unsigned size = size_of(buffer_.type);
  Difference elements{.flags = std::vector<bool>(bytes.size() / size)};
  for (u64 element = 0; element < elements.flags.size(); ++element) {
    const auto first = bytes.begin() + static_cast<i64>(element * size);
    if (std::count(first, first + size, true) >= least_bytes) elements.add(element);
  }
  return elements;
}

Difference Oracle::undefined() const { return flagged(run_.undefined[index_], size_of(buffer_.type)); }
Difference Oracle::partly_undefined() const { return flagged(run_.undefined[index_], 1); }
Difference Oracle::unsettled() const { return flagged(run_.unsettled[index_], 1); }

Difference Oracle::approximate() const {
  std::vector<bool> bytes(values().size());
  for (const ReferenceRun::Approximation& approximation : run_.approximations[index_])
    bytes[approximation.offset] = true;
  return flagged(bytes, 1);
}

Bytes Oracle::with_undefined_bytes(Bytes wanted, const Bytes& found) const {
  take_flagged(wanted, found, run_.undefined[index_]);
  return wanted;
}

Bytes Oracle::with_bounds(Bytes wanted, const Bytes& found) const {
  if (buffer_.tolerance == 0.0 || run_.open_choice) return wanted;
  for (const auto& [offset, type, error] : run_.approximations[index_]) {
    const double value = float_at(type, &values()[offset]);
    const auto is_right = [&](const Bytes& content) {
      const double distance = distance_between(value, float_at(type, &content[offset]));
      return distance <= error && is_near(type, value, distance);
    };
    if (is_right(wanted) && is_right(found)) std::copy_n(&found[offset], size_of(type), &wanted[offset]);
  }
  return wanted;
}

std::string Oracle::cause_of_latitude() const {
  if (run_.open_choice) return *run_.open_choice;
  return run_.is_contended ? "it depends on scheduling or on rounding"
                           : "it depends on rounding, on which lanes run together, or on addresses";
}

}  // namespace lanediff
