#include "judge/scheduling.h"

namespace lanediff {

SchedulingProbe::SchedulingProbe(const std::vector<const CheckedRun*>& subjects) : builds_(subjects.size()) {
  for (const CheckedRun* subject : subjects) {
    const auto probe = [&](const Disturbance& disturbance) {
      if (auto changed = subject->buffers_changed_by(disturbance))
        reruns_.push_back({subject, disturbance.reverses_lanes, std::move(*changed)});
    };
    if (subject->dispatch().waves_per_workgroup > 1) {
      probe({.wave_order = WaveOrder::Reverse});
      if (subject->run().has_used_atomics) probe({.wave_order = WaveOrder::Interleaved});
    }
    if (volume(subject->dispatch().launch.grid) > 1) probe({.reverses_workgroups = true});
    if (subject->run().has_used_atomics) probe({.reverses_lanes = true});
  }
}

bool SchedulingProbe::explains(size_t buffer, const Difference& difference, const Bytes& wanted,
                               Standard standard) const {
  const bool is_oracle = standard != Standard::OtherRun;
  std::set<const CheckedRun*> dependent;
  Difference moved;
  bool depends_on_lanes = false;
  bool has_used_atomics = false;
  bool may_be_meant = !is_oracle;
  for (const auto& [subject, is_of_lanes, changed] : reruns_) {
    if (!changed.contains(buffer)) continue;
    const Bytes& first = subject->run().buffers[buffer];
    const Bytes& reordered = changed.at(buffer);
    const Buffer& stated = subject->dispatch().launch.buffers[buffer];
    const ScalarType type = stated.type;
    // An order that moves only the last digits of a float does not excuse a gross error in it.
    const double drift = stated.tolerance.value_or(default_tolerance(type));
    const Difference far = compare_elements(type, first, reordered, drift);
    if (!far) continue;
    dependent.insert(subject);
    moved.include(far);
    // The reference has tried other orders itself, so one build alone does not overrule it.
    depends_on_lanes |= is_of_lanes && standard != Standard::Reference;
    has_used_atomics |= subject->run().has_used_atomics;
    // Plain stores that collide, and miss the expected values in every order, come from a wrong mask or
    // address.
    may_be_meant |= has_used_atomics || !compare_elements(type, wanted, reordered, drift);
  }
  // One build may merge the lanes' atomics, or reach them at another pace. But with none, where the order of
  // waves matters to one build alone, it has lost a barrier.
  const bool is_the_kernels = !dependent.empty() && (depends_on_lanes || dependent.size() == builds_ ||
                                                     (has_used_atomics && !is_oracle));
  // Some elements of a shuffled buffer stay where they were, and each order of atomics moves a few of its
  // own.
  const bool is_like_them = difference.without(moved).count * 2 <= difference.count ||
                            (has_used_atomics && !is_oracle && difference.count <= moved.count);
  return is_the_kernels && may_be_meant && is_like_them;
}

}  // namespace lanediff
