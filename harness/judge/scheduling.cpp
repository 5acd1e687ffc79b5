#include "judge/scheduling.h"

namespace lanediff {
namespace {

// A few other orders show only part of how far a sum can drift.
constexpr double kDriftFactor = 10;

}  // namespace

const std::vector<SchedulingProbe::Rerun>& SchedulingProbe::reruns() {
  if (reruns_) return *reruns_;
  reruns_.emplace();
  for (const Contestant& side : sides_) {
    if (!side.finished()) continue;
    const Subject& subject = *side.subject;
    const auto probe = [&](const Disturbance& disturbance) {
      Change change = change_under(subject, disturbance);
      if (change.rerun.finished())
        reruns_->push_back({&subject, disturbance.reverses_lanes, std::move(change)});
    };
    if (subject.dispatch().waves_per_workgroup > 1) probe({.wave_order = WaveOrder::Reverse});
    if (volume(subject.dispatch().launch.grid) > 1) probe({.reverses_workgroups = true});
    if (subject.run().has_used_atomics) probe({.reverses_lanes = true});
  }
  return *reruns_;
}

bool SchedulingProbe::explains(size_t buffer, const Bytes& wanted, const Bytes& found, double tolerance,
                               bool is_expected) {
  std::set<const Subject*> dependent;
  Difference moved;
  bool depends_on_lanes = false;
  bool may_be_meant = !is_expected;
  ScalarType type{};
  for (const auto& [subject, is_of_lanes, change] : reruns()) {
    const Bytes& reordered = change.rerun.buffers[buffer];
    if (reordered == subject->run().buffers[buffer]) continue;
    type = subject->dispatch().launch.buffers[buffer].type;
    dependent.insert(subject);
    moved.include(change.buffers[buffer]);
    depends_on_lanes |= is_of_lanes;
    // Plain stores that collide, and miss the expected values in every order, come from a wrong mask or
    // address.
    may_be_meant |= subject->run().has_used_atomics || !compare_elements(type, wanted, reordered, tolerance);
  }
  // One build may merge the lanes' atomics. But where the order of waves matters to one alone, it has lost a
  // barrier.
  const bool is_the_kernels =
      depends_on_lanes || std::ssize(dependent) == std::ranges::count_if(sides_, &Contestant::finished);
  if (!is_the_kernels || !may_be_meant) return false;
  const Difference rest =
      compare_elements(type, wanted, found, std::max(tolerance, kDriftFactor * default_tolerance(type)));
  // Some elements of a shuffled buffer stay where they were.
  return rest.without(moved).count * 2 <= rest.count;
}

}  // namespace lanediff
