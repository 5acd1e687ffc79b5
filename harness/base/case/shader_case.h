#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>

#include "support/bytes.h"

namespace lanediff {

struct Setting;

// A place in a shader's descriptor sets.
struct Slot {
  u32 set = 0;
  u32 binding = 0;

  auto operator<=>(const Slot&) const = default;
};

// What, besides its source, decides a shader's code.
struct Specialization {
  // Optional where the module has only one.
  std::optional<std::string> entry_point;
  // By constant_id.
  std::map<u32, Bytes> constants;
};

// What a case says of a Vulkan shader beyond its Launch.
struct ShaderCase {
  Specialization specialization;
  // Of the arguments that state one, by their position.
  std::map<size_t, Slot> slots;
  bool states_block = false;
  // The size that the expected values are for.
  u32 subgroup_size = 64;
};

// Reads the keys that only a shader's case has, and removes them from `top`. Throws InputError.
ShaderCase take_shader_keys(Setting& top);

}  // namespace lanediff
