#pragma once

#include <span>

#include "case/launch.h"

namespace lanediff {

// How far before its buffer a pointer may lead, as the base of an array counted from 1 does.
constexpr u64 kMaxBytesBeforeBuffer = u64{1} << 20;

// A device variable that pointers lead to has a stand-in `address`, as a buffer has. Once the code is loaded
// and `addresses` says where each of the launch's buffers lies, this moves the pointers at `offsets` of
// `bytes` from the stand-ins to there, or back.
enum class Towards { Loaded, StandIn };
void move_variable_pointers(const Launch& launch, std::span<const u64> addresses, Towards towards,
                            std::span<u8> bytes, std::span<const u64> offsets);

// A pointer into one of a launch's buffers, or half of one, that must follow the buffer to a GPU.
struct Relocation {
  enum class Part : u8 { Whole, Low, High };

  u64 at = 0;
  Part part = Part::Whole;
  size_t buffer = 0;
  // It wraps, for a pointer before the buffer.
  u64 offset = 0;
};

// The halves of pointers, and then the pointers at `offsets`, where the buffers lie at `addresses`.
std::vector<Relocation> find_relocations(std::span<const u8> bytes, std::span<const u64> offsets,
                                         std::span<const Buffer> buffers, std::span<const u64> addresses);
// The same for what a kernel has left. It may store a pointer anywhere, so this also takes each aligned word
// that leads into a buffer.
std::vector<Relocation> find_relocations_in_output(std::span<const u8> bytes, std::span<const u64> offsets,
                                                   std::span<const Buffer> buffers,
                                                   std::span<const u64> addresses);
void relocate(std::span<u8> bytes, std::span<const Relocation> relocations, std::span<const u64> addresses);

// Where the launch itself has its buffers.
std::vector<u64> own_addresses(std::span<const Buffer> buffers);

}  // namespace lanediff
