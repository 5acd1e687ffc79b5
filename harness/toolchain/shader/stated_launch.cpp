#include "toolchain/shader/stated_launch.h"

#include "case/argument_reader.h"

namespace lanediff {

Launch stated_launch(const Shader& shader, const Dim3& grid, std::vector<Buffer> buffers,
                     std::span<const u8> push_constants, ShaderCase& stated) {
  Launch launch{.grid = grid, .block = shader.local_size};
  for (const ShaderBinding& binding : shader.bindings) {
    for (u32 element = 0; element < binding.count; ++element) {
      const size_t index = launch.buffers.size();
      Buffer buffer = std::move(buffers.at(index));
      const bool is_free =
          !binding.name.empty() && std::ranges::count(launch.buffers, binding.name, &Buffer::name) == 0;
      buffer.name = is_free ? binding.name : fmt::format("arg{}", index);
      buffer.address = buffer_address(index);
      buffer.is_type_guessed &= buffer.type != binding.element;
      buffer.initial.resize(
          std::max<u64>(buffer.initial.size(), align_up(binding.fixed_bytes, size_of(buffer.type))));
      stated.slots[index] = binding.slot;
      launch.arguments.emplace_back(pointer_argument(buffer.address)).name = buffer.name;
      launch.buffers.push_back(std::move(buffer));
    }
  }
  for (const BlockScalar& scalar : shader.push_constants) {
    const std::span<const u8> bytes = push_constants.subspan(scalar.offset, size_of(scalar.type));
    launch.arguments.push_back(
        {.name = fmt::format("arg{}", launch.arguments.size()), .bytes = {bytes.begin(), bytes.end()}});
  }
  return launch;
}

}  // namespace lanediff
