#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "case/hints.h"
#include "case/launch.h"
#include "code_object/kernel.h"

namespace lanediff {

class ReferenceModule;
struct Shader;

// An index into Profile::inputs.
using InputId = unsigned;

// A number that the code compares an input with.
struct Landmark {
  i64 integer = 0;
  double real = 0;

  static Landmark of(i64 value) { return {value, static_cast<double>(value)}; }
  auto operator<=>(const Landmark&) const = default;
};

// One thing that a launch chooses: a scalar of an argument, or all the memory behind a pointer.
struct Input {
  enum class Kind : u8 { Scalar, Pointer, Memory };

  Kind kind = Kind::Scalar;
  std::string name;
  // For memory, the type of most of its elements.
  ScalarType type = ScalarType::U32;
  // Of a scalar: where it lies in its argument, and how many of its bits count.
  u32 offset = 0;
  unsigned bits = 32;
  // The memory that this pointer, or the pointers in this memory, lead to.
  std::optional<InputId> pointee;
  unsigned depth = 0;
  // The pointer is the start of a buffer resource.
  bool is_descriptor = false;
  ValueHint hint;

  // What the code does with it.
  bool is_stored = false;
  bool addresses = false;
  // It is multiplied by a position on the way to an address, as a stride is.
  bool scales = false;
  bool scales_stores = false;
  // That position is always a workgroup's id.
  bool scales_only_groups = true;
  // It is compared with a work-item's position, as a size is; or with a counter or a workgroup's id.
  bool bounds_lanes = false;
  bool bounds_trips = false;
  bool decides = false;
  std::set<Landmark> landmarks;

  // What its integers stand for, where the optimiser or a library hides floats or pointers in them.
  std::optional<ScalarType> hidden_float;
  bool hides_pointers = false;
};

struct Parameter {
  std::string name;
  Argument::Kind kind = Argument::Kind::Scalar;
  u32 size = 0;
  std::vector<InputId> inputs;
  // Where a shader is told the grid's size.
  std::optional<u32> grid_offset;
};

struct Variable {
  InputId memory;
  u64 size = 0;
  bool keeps_initialiser = true;
};

// A branch, and what a launch can do to send it another way.
struct Fork {
  struct Test {
    InputId input;
    std::optional<Landmark> landmark;
    auto operator<=>(const Test&) const = default;
  };

  // As ReferenceRun::blocks_reached numbers them.
  u32 block = 0;
  std::vector<u32> successors;
  std::set<Test> tests;
  bool depends_on_group = false;
  bool depends_on_lane = false;
};

// What can be read off a kernel without running it. All of it is a guess, which only guides the search.
struct Profile {
  std::vector<Input> inputs;
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::vector<Fork> forks;
  // The blocks that end in a trap or in undefined behaviour.
  std::set<u32> dead_ends;
  // As parameters_that_may_overlap gives them.
  std::vector<std::pair<size_t, size_t>> overlaps;
  // Of the kernel and the functions that it calls.
  unsigned instructions = 0;

  std::array<bool, 3> uses_lane_id{};
  std::array<bool, 3> uses_group_id{};
  bool has_static_lds = false;
  bool has_dynamic_lds = false;
  u32 least_block_volume = 1;
  u32 wave_size = 64;
  u32 most_block_volume = kMaxBlockVolume;
  std::optional<Dim3> required_block;
  std::optional<Dim3> required_grid;
  std::optional<u32> required_lds;
  // No address that it stores to in global memory depends on the work-item.
  bool stores_to_one_place = true;
  bool reads_other_lanes = false;
  // The last word of a buffer resource.
  u32 descriptor_format = 0;
  // Constants that may be a workgroup's width or volume, the likeliest first.
  std::vector<u32> width_hints;
  // The constant strides of loops that start at a work-item's id.
  std::vector<u32> volume_hints;
  // The columns and rows of each array in LDS.
  std::vector<std::array<u32, 2>> lds_shapes;

  InputId add(Input input) {
    inputs.push_back(std::move(input));
    return inputs.size() - 1;
  }
  // Adds the memory if need be.
  InputId pointee_of(InputId pointer);
  // The name by which a hint knows an input. Empty if none can.
  std::string hint_name(InputId id) const;
  // Returns the names of those for which it has no argument. Throws InputError for a block that the kernel
  // forbids.
  std::vector<std::string> take_hints(const Hints& hints);
};

bool defines(const ReferenceModule& module, const std::string& kernel);
bool defines_variable(const ReferenceModule& module, const std::string& symbol, u64 size);

// The parameters get their names from `named`, which may be the same, or from the shader that the kernel
// wraps. Throws Unsupported if the IR has no such kernel.
Profile profile_from_ir(const ReferenceModule& module, const std::string& kernel,
                        const ReferenceModule& named, const Shader* shader = nullptr);
// The little that a code object tells. Throws Unsupported if it has no metadata.
Profile profile_from_metadata(const Kernel& kernel);

}  // namespace lanediff
