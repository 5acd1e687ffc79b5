#include "toolchain/shader/kernel_abi.h"

#include "support/error.h"

namespace lanediff {
namespace {

// Channels x, y, z and w, of 32-bit floats. From gfx10 on it also asks for range checks by byte offset.
constexpr u32 kGfx9Format = 0x0002'7fac;
constexpr u32 kGfx10Format = 0x3101'6fac;
// Without gfx10's RESOURCE_LEVEL bit.
constexpr u32 kGfx11Format = 0x3001'6fac;

// By the start of the processor's name; the first that fits counts.
constexpr std::pair<std::string_view, ShaderProcessor> kProcessors[] = {
    {"gfx801", {"carrizo", kGfx9Format}},
    {"gfx803", {"polaris10", kGfx9Format}},
    {"gfx902", {"raven", kGfx9Format}},
    {"gfx906", {"vega20", kGfx9Format}},
    {"gfx908", {"arcturus mi100", kGfx9Format}},
    {"gfx90a", {"aldebaran mi200", kGfx9Format}},
    {"gfx90", {"vega10", kGfx9Format}},
    {"gfx94", {"aldebaran mi200", kGfx9Format}},
    {"gfx95", {"aldebaran mi200", kGfx9Format}},
    {"gfx1011", {"navi12 navi14", kGfx10Format}},
    {"gfx1012", {"navi14", kGfx10Format}},
    {"gfx101", {"navi10", kGfx10Format}},
    {"gfx103", {"navi21", kGfx10Format}},
    {"gfx11", {"gfx1100 navi31", kGfx11Format}},
    {"gfx120", {"gfx1200", kGfx11Format}},
    {"gfx12-", {"gfx1200", kGfx11Format}},
    {"gfx9-4-", {"aldebaran mi200", kGfx9Format}},
    {"gfx9-", {"vega10", kGfx9Format}},
    {"gfx10-1-", {"navi10", kGfx10Format}},
    {"gfx10-3-", {"navi21", kGfx10Format}},
};

Argument descriptor_table(const std::vector<size_t>& bound, const Launch& launch, u32 format) {
  Argument table{.name = std::string(kDescriptorsArgument), .kind = Argument::Kind::Struct};
  for (const size_t index : bound) {
    const size_t at = table.bytes.size();
    table.bytes.resize(at + kDescriptorBytes);
    // An address has 48 bits, and the stride above them is 0: so these 8 bytes are a plain pointer.
    store<u64>(&table.bytes[at], launch.buffers[index].address);
    store<u32>(&table.bytes[at + 8], launch.buffers[index].initial.size());
    store<u32>(&table.bytes[at + 12], format);
    table.pointer_offsets.push_back(at);
  }
  return table;
}

}  // namespace

ShaderProcessor shader_processor(const Target& target) {
  for (const auto& [start, processor] : kProcessors) {
    if (target.processor.starts_with(start)) return processor;
  }
  throw Unsupported("lanediff cannot build Vulkan shaders for {}", target.processor);
}

u32 kernel_push_bytes(const Shader& shader) {
  return shader.push_bytes + (shader.reads_grid_size ? sizeof(Dim3) : 0);
}

std::vector<Argument> kernel_arguments(const Shader& shader, const ShaderInputs& inputs, const Launch& launch,
                                       const Target& target) {
  std::vector<Argument> arguments;
  if (!inputs.buffers.empty())
    arguments.push_back(descriptor_table(inputs.buffers, launch, shader_processor(target).descriptor_format));
  if (kernel_push_bytes(shader) != 0) {
    Argument& push = arguments.emplace_back(inputs.push_constants);
    push.name = kPushArgument;
    push.kind = Argument::Kind::Struct;
    push.bytes.resize(kernel_push_bytes(shader));
    if (shader.reads_grid_size) store(&push.bytes[shader.push_bytes], launch.grid);
  }
  return arguments;
}

ShaderInputs inputs_of(const Shader& shader, const Launch& launch) {
  ShaderInputs inputs;
  for (u32 i = 0; i < shader.descriptor_count(); ++i) {
    const u64 address = load<u64>(&launch.arguments.front().bytes.at(size_t{i} * kDescriptorBytes));
    inputs.buffers.push_back(std::ranges::find(launch.buffers, address, &Buffer::address) -
                             launch.buffers.begin());
  }
  if (shader.push_bytes != 0) {
    inputs.push_constants = launch.arguments.back();
    inputs.push_constants.bytes.resize(shader.push_bytes);
  }
  return inputs;
}

}  // namespace lanediff
