#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "case/scalar_type.h"
#include "support/bytes.h"

namespace lanediff {

using Dim3 = std::array<u32, 3>;

constexpr u64 volume(const Dim3& size) { return u64{size[0]} * size[1] * size[2]; }

constexpr u64 kMaxBufferBytes = u64{1} << 30;
constexpr u64 kMaxLaunchBytes = u64{1} << 31;
constexpr u64 kMaxBuffers = 4096;
constexpr u64 kMaxArgumentBytes = u64{1} << 16;
constexpr u64 kMaxBlockVolume = 1024;
// What gfx950 has. Whether a launch fits a smaller processor is the device's to say.
constexpr u64 kMaxLdsBytes = 160 * 1024;
constexpr u64 kMaxStackBytes = 256 * 1024;

// Buffers lie so far apart that no 32-bit index leads from one into another. Addresses below the first are
// the emulator's own.
constexpr u64 buffer_address(u64 index) {
  return (u64{1} << 46) + (index << 35) + 0x10000000 + index * 0x10000;
}

struct Buffer {
  std::string name;
  ScalarType type = ScalarType::U8;
  // A device variable's `name` is its symbol. Its `address` is 0, or a stand-in as pointers.h says.
  bool is_variable = false;
  u64 address = 0;
  // Always the buffer's whole size.
  Bytes initial;
  // False for a device variable that keeps the code object's own initial value.
  bool has_initial = true;
  std::optional<Bytes> expected;
  // Set by the case, for this buffer or for all.
  std::optional<double> tolerance;
  double absolute_tolerance = 0;
  std::vector<u64> pointer_offsets;
  // The launch holds a pointer to it as two halves, which no `pointer_offsets` lists.
  bool has_split_pointer = false;
  // No user stated `type`, so the buffer may hold anything.
  bool is_type_guessed = false;
};

struct Argument {
  enum class Kind {
    Scalar,
    Pointer,
    Struct,
    // An OpenCL __local pointer: the launch adds `lds_bytes` of LDS and passes their offset.
    Local,
  };

  std::string name;
  Kind kind = Kind::Scalar;
  Bytes bytes;
  std::vector<u64> pointer_offsets;
  u32 lds_bytes = 0;
};

// An immutable snapshot of one kernel launch.
struct Launch {
  Dim3 grid{1, 1, 1};
  Dim3 block{64, 1, 1};
  u32 dynamic_lds = 0;
  // For each lane of a kernel with a dynamic stack, as hipLimitStackSize. If unset, lanediff chooses.
  std::optional<u32> stack_bytes;
  std::vector<Argument> arguments;
  std::vector<Buffer> buffers;
};

}  // namespace lanediff
