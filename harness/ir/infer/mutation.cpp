#include "infer/mutation.h"

namespace lanediff {

Choice Mutator::size_choice(const Plan& plan) {
  const auto lanes = static_cast<i64>(volume(plan.block));
  const i64 size =
      one_of<i64>({1, 6, 32, 37, 64, 131, 262, lanes + 37, 2 * lanes + 3, 4 * lanes + 70, 9 * lanes + 1});
  return Choice::of(plan.is_round && draw(2) == 0 ? align_up(size, 64) : size);
}

Choice Mutator::aimed_choice(const Fork::Test& test, const Plan& plan) {
  const Input& input = profile_.inputs[test.input];
  if (is_size(input) && (!test.landmark || draw(2) == 0)) return size_choice(plan);
  const bool is_memory = input.kind == Input::Kind::Memory;
  if (!test.landmark) {
    if (!is_memory && input.addresses) return Choice::of(one_of<i64>({0, 1, -1, 64}));
    return {one_of({Pattern::Small, Pattern::Near, Pattern::Magnitudes, Pattern::Edges, Pattern::Ascending})};
  }
  const i64 step = one_of<i64>({0, 0, 0, 0, 1, -1});
  const Landmark value{static_cast<i64>(static_cast<u64>(test.landmark->integer) + step),
                       test.landmark->real + static_cast<double>(step)};
  if (!is_memory) return {Pattern::Constant, value};
  return {one_of({Pattern::Constant, Pattern::Constant, Pattern::Pairs, Pattern::Near, Pattern::Mixed}),
          value};
}

Plan Mutator::aimed_at(const Fork& fork, Plan plan) {
  if (fork.depends_on_group && draw(3) == 0) {
    const u64 axis = draw(3);
    if (profile_.uses_group_id[axis]) plan.grid[axis] = plan.grid[axis] % 3 + 1;
  }
  if (fork.depends_on_lane && fork.tests.empty()) {
    const std::vector<Dim3> blocks = likely_blocks(profile_);
    plan = with_block(plan, blocks[draw(blocks.size())]);
  }
  // A condition may need several inputs to be right at once.
  for (const Fork::Test& test : fork.tests) {
    if (fork.tests.size() == 1 || draw(3) != 0) plan.choices[test.input] = aimed_choice(test, plan);
  }
  plan.seed = draw(1000);
  return plan;
}

Plan Mutator::with_data(Plan plan, Pattern pattern, bool all) {
  for (InputId id = 0; id < profile_.inputs.size(); ++id) {
    const Input& input = profile_.inputs[id];
    // Changing these would undo the search.
    const bool steers = input.kind == Input::Kind::Scalar && (is_size(input) || input.addresses);
    const bool is_aimed = input.decides && plan.choices[id].pattern == Pattern::Constant && draw(2) == 0;
    if (!steers && !is_aimed && (all || (!input.addresses && draw(2) == 0))) plan.choices[id] = {pattern};
  }
  plan.seed = draw(1000);
  return plan;
}

Plan Mutator::reshaped(Plan plan) {
  const std::vector<Dim3> blocks = likely_blocks(profile_);
  // Halving an axis sends a loop that strides over a tile round once more.
  Dim3 block = draw(2) == 0 ? plan.block : blocks[draw(blocks.size())];
  if (const u64 axis = draw(4); axis < 2 && block[axis] % 4 == 0) block[axis] /= 2 << draw(2);
  if (volume(block) >= profile_.wave_size) plan = with_block(plan, block);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (profile_.uses_group_id[axis]) plan.grid[axis] = 1 + draw(3);
  }
  fit_sizes(profile_, plan);
  for (InputId id = 0; id < profile_.inputs.size(); ++id) {
    if (is_size(profile_.inputs[id]) && draw(3) == 0)
      plan.choices[id] = draw(3) == 0 ? Choice::of(0) : size_choice(plan);
  }
  return plan;
}

Plan Mutator::with_any_data(Plan plan, unsigned odds) {
  using enum Pattern;
  for (InputId id = 0; id < profile_.inputs.size(); ++id) {
    const Input& input = profile_.inputs[id];
    if ((input.kind == Input::Kind::Scalar && (is_size(input) || input.addresses)) || draw(odds) != 0)
      continue;
    // What only may lead to an address often does not.
    const bool is_careful = (input.addresses || input.decides) && draw(2) == 0;
    plan.choices[id] = {is_careful
                            ? one_of({Small, Few, Sparse, Ascending, Spaced, Near})
                            : one_of({Fractions, Near, Wide, Wide, Magnitudes, Edges, Mixed, Signed, Few})};
  }
  plan.seed = draw(1000);
  return plan;
}

Plan Mutator::with_fractions(Plan plan) {
  for (InputId id = 0; id < profile_.inputs.size(); ++id) {
    const Input& input = profile_.inputs[id];
    if (holds_floats(input) && !(input.decides && input.kind == Input::Kind::Scalar))
      plan.choices[id] = {Pattern::Fractions};
  }
  plan.seed = draw(1000);
  return plan;
}

Plan Mutator::with_groups(Plan plan, std::array<bool, 3> axes) const {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axes[axis] && profile_.uses_group_id[axis]) plan.grid[axis] = 2;
  }
  fit_sizes(profile_, plan);
  return plan;
}

Plan Mutator::with_block(Plan plan, const Dim3& block) const {
  if (!allows_block(profile_, block)) return plan;
  plan.block = block;
  fit_sizes(profile_, plan);
  return plan;
}

Plan Mutator::with_modest_integers(Plan plan) {
  const auto width = static_cast<i64>(plan.block[0]);
  const i64 common = one_of<i64>({1, 2, 4, 8, 16, 32, width});
  const u64 odds = 1 + draw(6);
  for (InputId id = 0; id < profile_.inputs.size(); ++id) {
    const Input& input = profile_.inputs[id];
    if (!is_integer_scalar(input) || input.bits <= 8 ||
        (plan.choices[id].pattern == Pattern::Stride && draw(4) != 0))
      continue;
    plan.choices[id] = Choice::of(draw(odds) != 0 ? common : one_of<i64>({0, 1, 1, 2, 3, 4, 16, width}));
  }
  return plan;
}

Plan Mutator::with_large_sizes(Plan plan) {
  const i64 size = 2 * std::max<i64>(plan.block[0], 64) + (plan.is_round ? 0 : 5);
  for (InputId id = 0; id < profile_.inputs.size(); ++id) {
    if (is_size(profile_.inputs[id]))
      plan.choices[id] = Choice::of(profile_.inputs[id].bounds_lanes ? size : 48);
  }
  plan.seed = draw(1000);
  return plan;
}

}  // namespace lanediff
