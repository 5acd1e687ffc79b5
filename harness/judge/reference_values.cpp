#include "judge/reference_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lanediff {
namespace {

// A bound grows with each step, and a loose one would excuse anything. Past this many default tolerances, a
// float that is within its bound is no longer taken for right.
constexpr double kTolerancesTakenForRight = 100;

// A few elements that differ where builds may choose leave the rest of a buffer to be judged.
constexpr u64 kChangedForEachOpenElement = 4;

double flushed_below(ScalarType type) {
  return type == ScalarType::F64 ? 0x1p-1020 : type == ScalarType::F16 ? 0x1p-14 : 0x1p-124;
}

Difference flagged_elements(const Buffer& buffer, const std::vector<bool>& bytes) {
  Difference elements{.flags = std::vector<bool>(buffer.initial.size() / size_of(buffer.type))};
  for (size_t at = 0; at < bytes.size(); ++at) {
    const size_t element = at / size_of(buffer.type);
    if (bytes[at] && !elements.flags[element]) elements.add(element);
  }
  return elements;
}

void take_flagged(Bytes& to, const Bytes& from, const std::vector<bool>& flags) {
  for (size_t at = 0; at < flags.size(); ++at) {
    if (flags[at]) to[at] = from[at];
  }
}

double typical_magnitude(const Bytes& content,
                         const std::vector<ReferenceRun::Approximation>& approximations) {
  Bytes values;
  for (const auto& [offset, type, error] : approximations) {
    values.resize(values.size() + sizeof(double));
    store(&*(values.end() - sizeof(double)), float_at(type, &content[offset]));
  }
  return median_magnitude(ScalarType::F64, values);
}

}  // namespace

Bytes with_undefined_bytes_of(const ReferenceRun& run, size_t index, Bytes wanted, const Bytes& found) {
  take_flagged(wanted, found, run.undefined[index]);
  return wanted;
}

ReferenceContrast contrast_with_reference(const ReferenceRun& run, size_t index, const Buffer& buffer,
                                          const Bytes& found, double tolerance) {
  const Bytes& own = run.buffers[index];
  if (own == found) return {};
  Bytes right = with_undefined_bytes_of(run, index, own, found);
  Bytes legal = right;
  const double typical = typical_magnitude(own, run.approximations[index]);
  for (const auto& [offset, type, error] : run.approximations[index]) {
    const double a = float_at(type, &own[offset]);
    const double b = float_at(type, &found[offset]);
    const double distance = a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::fabs(a - b);
    if (distance <= error) std::copy_n(&found[offset], size_of(type), &legal[offset]);
    const double near = kTolerancesTakenForRight * default_tolerance(type) * std::max(std::fabs(a), typical) +
                        flushed_below(type);
    if (distance <= std::min(error, near)) std::copy_n(&found[offset], size_of(type), &right[offset]);
  }
  take_flagged(legal, found, run.unsettled[index]);
  ReferenceContrast contrast;
  if (!run.open_choice) {
    contrast.wrong = compare_elements(buffer.type, legal, found, tolerance)
                         .without(build_dependent_addresses(buffer.type, legal, found));
  }
  contrast.open = compare_elements(buffer.type, right, found, tolerance).without(contrast.wrong);
  if (contrast.open && !run.open_choice) {
    Difference doubtful = flagged_elements(buffer, run.unsettled[index]);
    doubtful.include(contrast.open);
    if (doubtful.count * kChangedForEachOpenElement <=
        compare_elements(buffer.type, buffer.initial, own, 0).count)
      contrast.open = {};
  }
  return contrast;
}

bool are_all_undefined(const ReferenceRun& run, size_t index, const Buffer& buffer,
                       const Difference& elements) {
  return !elements.without(flagged_elements(buffer, run.undefined[index]));
}

std::string why_open(const ReferenceRun& run, const Buffer& buffer) {
  if (run.open_choice)
    return fmt::format("correct builds may differ in `{}`, because {}", buffer.name, *run.open_choice);
  return fmt::format(
      "correct builds may differ in `{}`, which depends on {}", buffer.name,
      run.is_contended ? "scheduling or on rounding" : "rounding, or on addresses that each build chooses");
}

}  // namespace lanediff
