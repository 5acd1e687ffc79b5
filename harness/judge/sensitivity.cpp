#include "judge/sensitivity.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "emulator/random_rounding.h"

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

u8 distance_between(u8 a, u8 b) { return std::min<u8>(a - b, b - a); }

// How a buffer is read for its spread: as its floats, or else as floats of its elements' size.
ScalarType float_view_of(const Buffer& buffer) {
  if (is_float(buffer.type)) return buffer.type;
  const unsigned size = size_of(buffer.type);
  return size == 8 ? ScalarType::F64 : size == 2 ? ScalarType::F16 : ScalarType::F32;
}

// A word that is only taken for a float may hold several things. Then rounding in its upper part must not
// excuse the lower, so each byte must have moved itself, or take a carry from one that did.
bool do_bytes_follow(std::span<RoundingProbe* const> probes, size_t index, const Bytes& first,
                     const Bytes& second, u64 start, unsigned size) {
  double allowed = 0;
  for (u64 at = start; at < start + size; ++at) {
    const u8 spread = std::max(probes.front()->byte_spread(index, at), probes.back()->byte_spread(index, at));
    allowed = kSpreadsAllowed * spread + std::ceil(allowed / 256);
    if (distance_between(first[at], second[at]) > allowed) return false;
  }
  return true;
}

}  // namespace

void RoundingProbe::add_round() {
  if (!subject_.dispatch().program.has_reached(may_round)) {
    rounds_ = kMostRounds;
    return;
  }
  for (const u64 seed : {2 * u64{rounds_}, 2 * u64{rounds_} + 1}) {
    Run rerun = subject_.rerun({.rounding_seed = seed});
    if (!rerun.finished()) continue;
    for (size_t i = 0; i < rerun.buffers.size(); ++i) include(i, rerun.buffers[i]);
    printed_.push_back(std::move(rerun.printed));
  }
  ++rounds_;
}

const Bytes* RoundingProbe::unfused(size_t buffer) {
  if (!std::exchange(has_unfused_, true)) unfused_ = subject_.buffers_changed_by({.unfuses = true});
  if (!unfused_) return nullptr;
  return unfused_->contains(buffer) ? &unfused_->at(buffer) : &subject_.run().buffers[buffer];
}

unsigned RoundingProbe::patience() const {
  return std::clamp(kStepsForIdleRounds / (subject_.run().steps + 1), kLeastRounds, kMostIdleRounds);
}

void RoundingProbe::include(size_t buffer, const Bytes& moved) {
  const Bytes& first = subject_.run().buffers[buffer];
  if (moved == first) return;
  const ScalarType type = float_view_of(subject_.dispatch().launch.buffers[buffer]);
  const unsigned size = size_of(type);
  Bytes& bytes_moved = byte_spreads_[buffer];
  bytes_moved.resize(first.size());
  for (size_t at = 0; at < first.size(); ++at)
    bytes_moved[at] = std::max(bytes_moved[at], distance_between(first[at], moved[at]));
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

u8 RoundingProbe::byte_spread(size_t buffer, u64 offset) const {
  const auto found = byte_spreads_.find(buffer);
  return found == byte_spreads_.end() ? 0 : found->second[offset];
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
    const Rounding rounding =
        most != 0 && is_within(a, b, tolerance) ? Rounding::Within : weigh_rounding(a, b, least, most);
    const bool is_surely_float = is_float(buffer.type) && !buffer.is_type_guessed;
    if (is_surely_float || rounding == Rounding::Unexplained ||
        do_bytes_follow(probes, index, first, second, at, size_of(type)))
      return rounding;
    // A value with no digits left may change in any byte.
    return rounding == Rounding::Swamped && is_float(buffer.type) ? rounding : Rounding::Unexplained;
  };
  const auto those = [&](Rounding kind) {
    return difference.where([&](u64 element) { return weigh(element) == kind; });
  };

  const auto rounds = [&] { return std::min(probes.front()->rounds(), probes.back()->rounds()); };
  RoundingSorted sorted{those(Rounding::Unexplained), those(Rounding::Swamped)};
  for (unsigned last_gain = 0; rounds() < kMostRounds;) {
    const bool may_gain = sorted.unexplained ? rounds() < last_gain + probes.back()->patience()
                                             : sorted.swamped && rounds() < kLeastRounds;
    if (!may_gain) break;
    for (RoundingProbe* probe : probes) probe->add_round();
    const u64 unexplained = sorted.unexplained.count;
    sorted = {those(Rounding::Unexplained), those(Rounding::Swamped)};
    // Where most of a buffer stays unexplained, a few elements more or less decide nothing.
    if (sorted.unexplained.count + unexplained / 8 < unexplained) last_gain = rounds();
  }
  return sorted;
}

}  // namespace lanediff
