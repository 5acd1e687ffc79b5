#include "infer/plan.h"

namespace lanediff {
namespace {

constexpr u32 kWave = 64;

void add_once(std::vector<u32>& values, u32 value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

// Fewer work-items than a wave would hide a kernel's races, and most faults of a compiler.
std::vector<u32> likely_volumes(const Profile& profile) {
  std::vector<u32> volumes;
  const bool is_bounded = profile.most_block_volume < kMaxBlockVolume;
  const bool is_tiled = profile.uses_lane_id[1] && profile.has_static_lds;
  if (is_bounded) volumes.push_back(profile.most_block_volume);
  // An array may have an element for each work-item of a tile, or for each wave.
  for (const auto& [columns, rows] : profile.lds_shapes) {
    // A row may be padded.
    const u64 tile = u64{std::bit_floor(columns)} * rows;
    if (is_tiled && columns > 1 && tile >= kWave && tile <= kMaxBlockVolume) add_once(volumes, tile);
    if (!is_tiled && columns == 1 && rows > 1 && rows <= 16) add_once(volumes, rows * profile.wave_size);
  }
  if (is_tiled) add_once(volumes, profile.most_block_volume);
  for (const u32 stride : profile.volume_hints) {
    if (stride >= profile.wave_size) add_once(volumes, stride);
  }
  for (const u32 hint : profile.width_hints) {
    if (hint > kWave && !profile.uses_lane_id[1]) add_once(volumes, hint);
  }
  // A bound of 1024 is also the default, but waves that share LDS are worth having.
  if (profile.has_static_lds && profile.uses_lane_id[0]) add_once(volumes, profile.most_block_volume);
  for (const u32 common : {profile.uses_lane_id[1] ? 4 * kWave : kWave, kWave, 4 * kWave, 2 * kWave,
                           8 * kWave, 16 * kWave, profile.least_block_volume}) {
    if (common >= kWave) add_once(volumes, common);
  }
  // A kernel may be written for one wave of 32.
  add_once(volumes, profile.wave_size);
  // Alone, a work-item that cannot tell itself from the others does not race with them.
  if (profile.uses_lane_id == std::array<bool, 3>{}) add_once(volumes, 1);
  return volumes;
}

std::vector<u32> likely_widths(const Profile& profile, u32 volume) {
  if (!profile.uses_lane_id[1] && !profile.uses_lane_id[2]) return {volume};
  if (!profile.uses_lane_id[0]) return {1};
  std::vector<u32> widths;
  std::vector<u32> guesses = profile.width_hints;
  guesses.insert(guesses.end(), {16, 32, 64, 8, 128, 4, 256});
  for (const u32 width : guesses) {
    if (width >= 4 && width < volume && volume % width == 0) add_once(widths, width);
  }
  widths.push_back(volume);
  return widths;
}

Dim3 shape(const Profile& profile, u32 volume, u32 width) {
  const u32 rest = volume / width;
  if (!profile.uses_lane_id[2]) return {width, rest, 1};
  if (!profile.uses_lane_id[1]) return {width, 1, rest};
  return rest % 2 == 0 ? Dim3{width, rest / 2, 2} : Dim3{width, rest, 1};
}

Choice cautious_choice(const Input& input, InputId id, bool is_round) {
  if (input.kind != Input::Kind::Scalar) return {};
  // Not 0 or 1, which tend to take short cuts.
  if (!is_integer_scalar(input)) return Choice::of(id % 2 == 0 ? 2 : -3);
  if (input.bits <= 8) return Choice::of(1);
  if (input.scales_stores && !is_size(input)) return {Pattern::Stride};
  if (input.addresses) return Choice::of(is_round ? 16 : 2 + id % 5);
  return {};
}

}  // namespace

bool is_integer_scalar(const Input& input) {
  return input.kind == Input::Kind::Scalar && !is_float(input.type) && !input.hidden_float &&
         !input.hides_pointers;
}

bool is_size(const Input& input) {
  return is_integer_scalar(input) && input.bits > 8 && (input.bounds_lanes || input.bounds_trips);
}

bool holds_floats(const Input& input) { return is_float(input.type) || input.hidden_float; }

bool allows_block(const Profile& profile, const Dim3& block) {
  if (profile.required_block) return block == *profile.required_block;
  return volume(block) >= profile.least_block_volume && volume(block) <= profile.most_block_volume;
}

std::vector<Dim3> likely_blocks(const Profile& profile) {
  if (profile.required_block) return {*profile.required_block};
  std::vector<Dim3> blocks;
  for (const u32 volume : likely_volumes(profile)) {
    for (const u32 width : likely_widths(profile, volume)) {
      const Dim3 block = shape(profile, volume, width);
      if (allows_block(profile, block)) blocks.push_back(block);
      // Unoptimised code seems to read all three ids.
      const Dim3 flat{block[0], block[1] * block[2], 1};
      if (block[1] > 1 && block[2] > 1 && allows_block(profile, flat)) blocks.push_back(flat);
    }
  }
  if (blocks.empty()) blocks.push_back({profile.most_block_volume, 1, 1});
  return blocks;
}

Plan cautious_plan(const Profile& profile, const Dim3& block, bool is_round) {
  Plan plan{.grid = profile.required_grid.value_or(Dim3{1, 1, 1}), .block = block, .is_round = is_round};
  for (InputId id = 0; id < profile.inputs.size(); ++id)
    plan.choices.push_back(cautious_choice(profile.inputs[id], id, is_round));
  fit_sizes(profile, plan);
  return plan;
}

void fit_sizes(const Profile& profile, Plan& plan) {
  const bool is_row = plan.block[0] == volume(plan.block);
  const i64 row = std::max<i64>(i64{plan.block[0]} * plan.grid[0], kWave);
  i64 ordinal = 0;
  for (InputId id = 0; id < profile.inputs.size(); ++id) {
    const Input& input = profile.inputs[id];
    if (!is_size(input)) continue;
    // No two are alike, so that a mix-up shows. Those that loops count up to are kept low.
    const i64 shift = ordinal++ % 4 * 2;
    const bool spans_lanes = input.bounds_lanes && (is_row || !input.bounds_trips);
    const i64 size = !spans_lanes ? 11 + shift : is_row ? row - 27 + shift : kWave + 3 + shift;
    plan.choices[id] = Choice::of(plan.is_round ? align_up(size, spans_lanes ? kWave : 16) : size);
  }
}

std::vector<Choice> resolved_choices(const Profile& profile, const Plan& plan) {
  // A tile of unknown size is seldom wider than a wave.
  u64 reach = u64{std::max(plan.block[0], kWave)} * plan.grid[0];
  for (InputId id = 0; id < profile.inputs.size(); ++id) {
    const bool is_known_size = is_size(profile.inputs[id]) && plan.choices[id].pattern == Pattern::Constant;
    if (is_known_size)
      reach = std::max<i64>(reach, std::min<i64>(static_cast<i64>(profile.inputs[id].hint.fitted(
                                                     plan.choices[id].constant.real, true)),
                                                 1 << 16));
  }
  reach = align_up(reach, 16) + (plan.is_round ? 0 : 3);

  std::vector<Choice> choices = plan.choices;
  u64 widest = 0;
  for (const bool is_between_groups : {false, true}) {
    for (InputId id = 0; id < choices.size(); ++id) {
      if (choices[id].pattern != Pattern::Stride ||
          profile.inputs[id].scales_only_groups != is_between_groups)
        continue;
      u64 stride = plan.spacing == Spacing::Wide ? reach : plan.is_round ? 16 : 2;
      if (is_between_groups || plan.spacing == Spacing::Nested) stride = widest * reach;
      stride = std::clamp<u64>(stride, is_between_groups ? reach : 1, 1 << 24);
      if (!is_between_groups) widest = stride;
      choices[id] = Choice::of(stride);
    }
  }
  return choices;
}

}  // namespace lanediff
