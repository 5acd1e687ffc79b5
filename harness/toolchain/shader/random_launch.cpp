#include "toolchain/shader/random_launch.h"

#include <random>
#include <utility>

#include "case/number.h"
#include "support/error.h"
#include "support/scrambled.h"
#include "toolchain/shader/stated_launch.h"

namespace lanediff {
namespace {

constexpr u64 kLeastInvocations = 128;
constexpr u64 kElementsPerInvocation = 4;
constexpr u64 kMostBytes = 16 << 20;
// Every type holds it exactly.
constexpr u64 kSmall = 100;

void append_number(Bytes& bytes, ScalarType type, u64 number) {
  const bool is_narrow = size_of(type) < 4 || is_float(type);
  const u64 bits = parse_number(type, std::to_string(is_narrow ? 1 + (number - 1) % kSmall : number));
  append_element(bytes, bits, size_of(type));
}

Dim3 grid_for(const Dim3& local_size) {
  Dim3 grid;
  std::ranges::transform(local_size, grid.begin(), [](u32 extent) { return extent > 1 ? 2 : 1; });
  grid[0] = std::max<u64>(2, kLeastInvocations / std::max<u64>(1, volume(local_size)));
  return grid;
}

}  // namespace

Launch random_launch(const Shader& shader, unsigned seed, ShaderCase& stated) {
  if (shader.uses_buffer_references) throw Unsupported("a shader with buffer references needs a case");
  Launch launch{.grid = grid_for(shader.local_size), .block = shader.local_size};
  const u64 invocations = std::clamp<u64>(volume(launch.grid) * volume(launch.block), 1, kMostBytes);
  // An element count, a matrix's width, a number of rounds.
  const u64 size =
      std::array<u64, kRandomLaunches>{invocations, u64{launch.grid[0]} * launch.block[0] / 2 + 1, 3}.at(
          seed);
  std::mt19937_64 random(seed);

  for (const ShaderBinding& binding : shader.bindings) {
    const u64 bytes = binding.fixed_bytes + binding.stride * kElementsPerInvocation * invocations;
    if (bytes * binding.count > kMostBytes)
      throw Unsupported("{} is so large that it needs a case", binding.description());
    for (u32 element = 0; element < binding.count; ++element) {
      Buffer& buffer = launch.buffers.emplace_back(Buffer{.type = binding.element});
      do append_number(buffer.initial, buffer.type, binding.is_uniform ? size : 1 + random() % size);
      while (buffer.initial.size() < bytes);
    }
  }
  Bytes push_constants(shader.push_bytes);
  for (const BlockScalar& scalar : shader.push_constants) {
    Bytes value;
    append_number(value, scalar.type, is_float(scalar.type) ? 2 + random() % 4 : size);
    std::ranges::copy(value, &push_constants[scalar.offset]);
  }
  return stated_launch(shader, launch.grid, std::move(launch.buffers), push_constants, stated);
}

std::optional<Launch> with_fractions(Launch launch) {
  if (std::ranges::none_of(launch.buffers, is_float, &Buffer::type)) return std::nullopt;
  for (u64 draws = 0; Buffer& buffer : launch.buffers) {
    if (!is_float(buffer.type)) continue;
    for (const size_t bytes = std::exchange(buffer.initial, {}).size(); buffer.initial.size() < bytes;) {
      const u64 random = scrambled(draws++);
      const std::string number = fmt::format("{}{}.{}", bit(random, 0) ? "-" : "", random / 8 % 8,
                                             bits(random, 2, 1) == 0 ? 5 : random >> 40);
      append_element(buffer.initial, parse_number(buffer.type, number), size_of(buffer.type));
    }
  }
  return launch;
}

}  // namespace lanediff
