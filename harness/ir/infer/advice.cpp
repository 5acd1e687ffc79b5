#include "infer/advice.h"

#include "case/text.h"

namespace lanediff {
namespace {

constexpr size_t kMostArguments = 4;

class Advice {
 public:
  explicit Advice(const Profile& profile) : profile_(profile) {}

  void add_block() {
    if (!profile_.required_block)
      hints_.emplace_back(profile_.uses_lane_id[1] ? "`block = [X, Y]`" : "`block = [X]`");
  }

  void add_arguments(std::string_view value, const std::function<bool(InputId, const Input&)>& matters) {
    for (InputId id = 0; id < profile_.inputs.size() && hints_.size() <= kMostArguments; ++id) {
      const Input& input = profile_.inputs[id];
      const std::string name =
          matters(id, input) && !input.hint.says_anything() ? profile_.hint_name(id) : "";
      if (!name.empty())
        hints_.push_back(
            fmt::format("`arg.{1}{0}{1} = {2}`", name, text::contains(name, "+") ? "\"" : "", value));
    }
  }

  void add_for(const Obstacle& obstacle) {
    using Fault = ReferenceRun::Fault;
    const auto is_a_size = [](InputId, const Input& input) { return is_size(input); };
    const auto addresses = [](InputId, const Input& input) { return input.addresses; };
    if (obstacle.end == ReferenceRun::End::StepLimit) return add_arguments("{ min = N, max = N }", is_a_size);
    if (obstacle.fault == Fault::Alignment) return add_arguments("{ multiple_of = N }", addresses);
    add_block();
    if (obstacle.fault == Fault::Race) {
      add_arguments("{ min = N }", [](InputId, const Input& input) { return input.scales_stores; });
    } else if (obstacle.fault == Fault::Bounds) {
      add_arguments("{ min = 0, max = N }", addresses);
    } else if (obstacle.fault == Fault::Barrier) {
      add_arguments("{ multiple_of = N }", is_a_size);
    } else {
      add_arguments("N", [](InputId, const Input& input) { return input.decides; });
    }
  }

  void add_for(const std::set<u32>& reached) {
    std::set<InputId> tested;
    bool depends_on_lane = false;
    const auto is_done = [&](u32 block) {
      return reached.contains(block) || profile_.dead_ends.contains(block);
    };
    for (const Fork& fork : profile_.forks) {
      if (!reached.contains(fork.block) || std::ranges::all_of(fork.successors, is_done)) continue;
      depends_on_lane |= fork.depends_on_lane;
      for (const Fork::Test& test : fork.tests) tested.insert(test.input);
    }
    if (depends_on_lane) add_block();
    add_arguments("N", [&](InputId id, const Input&) { return tested.contains(id); });
  }

  std::string text() const { return text::joined(hints_, " or "); }

 private:
  const Profile& profile_;
  text::Words hints_;
};

}  // namespace

std::string advice_for(const Profile& profile, const std::optional<Obstacle>& obstacle,
                       const std::set<u32>& reached) {
  // No hint teaches the reference anything.
  if (obstacle && obstacle->end == ReferenceRun::End::Unknown) return {};
  Advice advice(profile);
  if (!reached.empty()) advice.add_for(reached);
  if (obstacle && advice.text().empty()) advice.add_for(*obstacle);
  if (advice.text().empty() && (profile.has_static_lds || profile.has_dynamic_lds)) advice.add_block();
  return advice.text();
}

}  // namespace lanediff
