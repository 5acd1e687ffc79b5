#pragma once

#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {

enum class Space : u8 { Global, Lds, Scratch };

// One way for vector memory instructions to reach one address space.
struct MemoryRoute {
  // flat, global, scratch, buffer or ds
  std::string family;
  Space space;
  std::string address;
  // What follows the address and the data.
  std::string tail;
  // Sets the registers that send `lane` to byte `at` of the space, or of its own scratch.
  std::function<void(State&, unsigned lane, u32 at)> aim;
  // All lanes use the same `at`.
  bool is_uniform = false;
  SubtargetPredicate only;

  // Whether it is open on some platform for which that holds.
  bool is_open_where(const SubtargetPredicate& predicate) const;
  // Leaves out operands that are empty.
  std::string code(const std::string& name, const std::string& result, const std::string& data) const;
  u8* memory(State& state, unsigned lane, u32 at) const;
  // Where each lane goes: apart, out of order, and aligned to `alignment`.
  u32 place_of(unsigned lane, u32 alignment) const;
};

const std::vector<MemoryRoute>& memory_routes();

struct BufferResource {
  u64 base = State::global_address();
  u32 stride = 0;
  u32 records = ~0U;
  bool swizzles = false;
  // 0 to 3, for 8 to 64.
  u32 index_stride = 0;
  bool adds_lane = false;

  // RDNA's OOB_SELECT.
  u32 range_check = 3;
  // On GCN 3, and from RDNA 3 on, swizzling moves 16 bytes at a time.
  bool has_wide_elements = false;
  // RDNA 4's: 0 to 3, for 1, 4, 8 and 32.
  u32 stride_scale = 0;
  // An octal digit for each channel, w first.
  u32 selects = 07654;
  // Before RDNA, from RDNA 1 on, and from RDNA 3 on. The default is 32 bits, unsigned.
  std::array<u32, 3> format{4 << 3 | 4, 20, 20};

  // Puts it in s[8:11] (Vega 7nm and RDNA2, section 8.1.8; RDNA3 and RDNA4, section 9.6).
  void store_in(State& state) const;
};

}  // namespace lanediff::oracle
