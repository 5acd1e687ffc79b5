#pragma once

#include <set>

#include "case/launch.h"
#include "case/shader_case.h"

namespace lanediff {

// One number in a block.
struct BlockScalar {
  // Of the member that it is part of.
  std::string name;
  ScalarType type = ScalarType::U32;
  u64 offset = 0;
};

// A storage or uniform buffer, or an array of them.
struct ShaderBinding {
  Slot slot;
  std::string name;
  bool is_uniform = false;
  bool is_read_only = false;
  u32 count = 1;
  // The block's size, short of a last array that takes its length from the buffer.
  u64 fixed_bytes = 0;
  // Of that array, or 0.
  u32 stride = 0;
  // The type that all its numbers have, else U32.
  ScalarType element = ScalarType::U32;
  // Several variables can be views of one buffer.
  std::vector<u32> variables;

  // Such as "binding 2 (`weights`)".
  std::string description() const;
};

// A compute shader, specialised, and what it asks of a launch.
struct Shader {
  std::vector<u32> spirv;
  std::string entry_point;
  std::map<u32, Bytes> constants;
  std::vector<u32> capabilities;
  std::vector<std::string> extensions;

  Dim3 local_size{1, 1, 1};
  // The specialization constants that give it.
  std::array<std::optional<u32>, 3> local_size_ids;
  // By id, for integers of 32 bits. The local size may share an id with a constant that has another default,
  // and then this is the larger.
  std::map<u32, u32> constant_defaults;
  // Those that the entry point uses, in the order of their slots.
  std::vector<ShaderBinding> bindings;
  // Unused ones too.
  std::set<Slot> declared_slots;
  // In the order of their declaration.
  std::vector<BlockScalar> push_constants;
  // A multiple of 4.
  u32 push_bytes = 0;
  // 0 if there is none.
  u32 push_variable = 0;
  bool uses_push_constants = false;
  // Without padding.
  u64 shared_bytes = 0;

  bool reads_grid_size = false;
  bool uses_subgroups = false;
  bool uses_floats = false;
  bool uses_atomics = false;
  bool uses_buffer_references = false;

  u32 descriptor_count() const;
};

// Throws InputError for a module or a specialization that is wrong, and Unsupported for resources other than
// buffers.
Shader reflect_shader(std::vector<u32> spirv, const Specialization& specialization);

std::string description_of(Slot slot);

}  // namespace lanediff
