#pragma once

#include "infer/profile.h"
#include "solve/trace.h"

namespace lanediff {

// How the values of an input are drawn.
enum class Pattern : u8 {
  // Whole numbers near zero but not zero. On such floats every legal reordering is exact.
  Small,
  // For floats: those of everyday size with all their digits, and ties. Integers are as in Small.
  Fractions,
  // Small, of either sign; and just 0, 1, 2 and 3, so that many are equal.
  Signed,
  Few,
  // Mostly zeros, as flags are.
  Sparse,
  Ascending,
  // Ascending in uneven steps, as the starts of rows or strings do.
  Spaced,
  // Around the numbers that the code compares it with.
  Near,
  // Any bits; and any bits, shifted down by any amount.
  Wide,
  Magnitudes,
  // Zeros, the extremes, powers of two, infinities.
  Edges,
  // Each element from another of the above.
  Mixed,
  Constant,
  // The constant and zero by turns, as in a complex number.
  Pairs,
  // A stride that keeps the stores of work-items apart. Plan::spacing gives its value.
  Stride,
};

struct Choice {
  Pattern pattern = Pattern::Small;
  Landmark constant;

  static Choice of(i64 value) { return {Pattern::Constant, Landmark::of(value)}; }
  bool operator==(const Choice&) const = default;
};

enum class Spacing : u8 {
  // Past any size, as the rows of a matrix need.
  Wide,
  // A few elements, which does for a vector.
  Tight,
  // The first is 1, and each spans those before it.
  Nested,
};

// All that decides a launch, in a form that is easy to vary.
struct Plan {
  Dim3 grid{1, 1, 1};
  Dim3 block{64, 1, 1};
  // For dynamic LDS, and for each __local pointer.
  u32 lds = 0;
  // One for each input.
  std::vector<Choice> choices;
  Spacing spacing = Spacing::Wide;
  // Sizes, strides and offsets are multiples of a power of two, as tiles and wide loads may require.
  bool is_round = false;
  // No float is tiny, huge or not a number, whatever its pattern.
  bool has_plain_floats = false;
  // Two parameters that get the same pointer.
  std::optional<std::pair<size_t, size_t>> overlap;
  u64 seed = 0;
  // What the solver asks for. Addresses are those of the open launch.
  solve::Patches patches;

  bool operator==(const Plan&) const = default;
};

// The workgroup shapes that the kernel may be meant for, the likeliest first.
std::vector<Dim3> likely_blocks(const Profile& profile);
bool allows_block(const Profile& profile, const Dim3& block);

// The plan likeliest to be free of undefined behaviour.
Plan cautious_plan(const Profile& profile, const Dim3& block, bool is_round);
// Sets the sizes so that they end inside the grid's last wave.
void fit_sizes(const Profile& profile, Plan& plan);
// Its choices, with a constant for each stride.
std::vector<Choice> resolved_choices(const Profile& profile, const Plan& plan);

bool is_integer_scalar(const Input& input);
bool is_size(const Input& input);
bool holds_floats(const Input& input);

}  // namespace lanediff
