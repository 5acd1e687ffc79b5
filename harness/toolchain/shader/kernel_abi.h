#pragma once

// The kernel that wraps a shader takes up to two structs by value: a table with the hardware's descriptor of
// each buffer in Shader::bindings, and the push constants.

#include "case/target.h"
#include "toolchain/shader/shader.h"

namespace lanediff {

constexpr u32 kDescriptorBytes = 16;
constexpr std::string_view kDescriptorsArgument = "descriptors";
constexpr std::string_view kPushArgument = "push_constants";

// What a shader's kernel depends on in a processor.
struct ShaderProcessor {
  // RADV's name for the nearest GPU. Where it has been renamed, the names of each Mesa, with a space between.
  std::string_view families;
  // The last word of a buffer's descriptor.
  u32 descriptor_format = 0;
};

// Throws Unsupported.
ShaderProcessor shader_processor(const Target& target);

// The shader's own, followed by the grid's size if it reads that.
u32 kernel_push_bytes(const Shader& shader);

// What a launch gives a shader.
struct ShaderInputs {
  // For each descriptor, an index into the launch's buffers.
  std::vector<size_t> buffers;
  // Of Shader::push_bytes.
  Argument push_constants;
};

std::vector<Argument> kernel_arguments(const Shader& shader, const ShaderInputs& inputs, const Launch& launch,
                                       const Target& target);
// The inverse, for a launch with those arguments.
ShaderInputs inputs_of(const Shader& shader, const Launch& launch);

}  // namespace lanediff
