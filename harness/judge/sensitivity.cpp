#include "judge/sensitivity.h"

#include <algorithm>
#include <cmath>

namespace lanediff {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A few reruns show only part of how far a value can move.
constexpr double kSpreadsAllowed = 8;
// Past this share of a value, what is allowed leaves no digit to compare.
constexpr double kSwampingShare = 0.25;

constexpr u64 kLeastRounds = 4;
constexpr u64 kMostIdleRounds = 24;
constexpr unsigned kMostRounds = 64;
constexpr u64 kStepsForIdleRounds = 2'000'000;

}  // namespace

void RoundingProbe::add_round() {
  for (const u64 seed : {2 * u64{rounds_}, 2 * u64{rounds_} + 1}) {
    Run rerun = subject_.rerun({.rounding_seed = seed});
    if (!rerun.finished()) continue;
    for (size_t i = 0; i < rerun.buffers.size(); ++i) include(i, rerun.buffers[i]);
    printed_.push_back(std::move(rerun.printed));
  }
  ++rounds_;
}

unsigned RoundingProbe::patience() const {
  return std::clamp(kStepsForIdleRounds / (subject_.run().steps + 1), kLeastRounds, kMostIdleRounds);
}

void RoundingProbe::include(size_t buffer, const Bytes& moved) {
  const Bytes& first = subject_.run().buffers[buffer];
  if (moved == first) return;
  const ScalarType type = float_view_of(subject_.dispatch().launch.buffers[buffer]);
  const unsigned size = size_of(type);
  std::vector<double>& spreads = spreads_[buffer];
  spreads.resize((first.size() + size - 1) / size);
  for (size_t at = 0; at < first.size(); at += size) {
    const size_t bytes = std::min<size_t>(size, first.size() - at);
    if (std::memcmp(&first[at], &moved[at], bytes) == 0) continue;
    const double distance =
        bytes < size ? kInfinity : std::fabs(float_at(type, &first[at]) - float_at(type, &moved[at]));
    spreads[at / size] = std::isnan(distance) ? kInfinity : std::max(spreads[at / size], distance);
  }
}

double RoundingProbe::spread(size_t buffer, u64 offset) const {
  const auto found = spreads_.find(buffer);
  if (found == spreads_.end()) return 0;
  return found->second[offset / size_of(float_view_of(subject_.dispatch().launch.buffers[buffer]))];
}

ScalarType float_view_of(const Buffer& buffer) {
  if (is_float(buffer.type)) return buffer.type;
  const unsigned size = size_of(buffer.type);
  return size == 8 ? ScalarType::F64 : size == 2 ? ScalarType::F16 : ScalarType::F32;
}

Rounding weigh_rounding(double a, double b, double least, double most) {
  if (std::isinf(most)) return Rounding::Swamped;
  const double distance = std::fabs(a - b);
  if (most == 0 || !(distance <= kSpreadsAllowed * most)) return Rounding::Unexplained;
  // A wrong build may be the more sensitive one, so only the smaller spread can clear a value.
  const bool has_digits = distance <= kSpreadsAllowed * least &&
                          least * kSpreadsAllowed <= kSwampingShare * std::max(std::fabs(a), std::fabs(b));
  return has_digits ? Rounding::Within : Rounding::Swamped;
}

RoundingSorted sort_by_rounding(std::span<RoundingProbe* const> probes, size_t index, const Buffer& buffer,
                                const Bytes& first, const Bytes& second, const Difference& difference,
                                double tolerance) {
  const ScalarType type = float_view_of(buffer);
  const auto weigh = [&](u64 element) {
    const u64 at = element * size_of(buffer.type) / size_of(type) * size_of(type);
    const auto [least, most] =
        std::minmax({probes.front()->spread(index, at), probes.back()->spread(index, at)});
    if (at + size_of(type) > first.size()) return most == 0 ? Rounding::Unexplained : Rounding::Swamped;
    const double a = float_at(type, &first[at]);
    const double b = float_at(type, &second[at]);
    return most != 0 && is_within(a, b, tolerance) ? Rounding::Within : weigh_rounding(a, b, least, most);
  };
  const auto those = [&](Rounding kind) {
    return difference.where([&](u64 element) { return weigh(element) == kind; });
  };

  RoundingProbe& leader = *probes.back();
  RoundingSorted sorted{those(Rounding::Unexplained), those(Rounding::Swamped)};
  for (unsigned last_gain = 0; leader.rounds() < kMostRounds;) {
    const bool may_gain = sorted.unexplained ? leader.rounds() < last_gain + leader.patience()
                                             : sorted.swamped && leader.rounds() < kLeastRounds;
    if (!may_gain) break;
    for (RoundingProbe* probe : probes) probe->add_round();
    const u64 unexplained = sorted.unexplained.count;
    sorted = {those(Rounding::Unexplained), those(Rounding::Swamped)};
    // Where most of a buffer stays unexplained, a few elements more or less decide nothing.
    if (sorted.unexplained.count + unexplained / 8 < unexplained) last_gain = leader.rounds();
  }
  return sorted;
}

}  // namespace lanediff
