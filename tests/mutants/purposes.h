#pragma once

// What each wait does in one run of the unchanged code. This is worked out apart from the checkers, and more
// coarsely, so that each side can catch the other out.

#include <map>
#include <string_view>

#include "checks/order/memory_order.h"

namespace lanediff {

struct Purpose {
  enum class Need : u8 {
    // In this launch.
    Redundant,
    // The memory model asks for it, but nothing in this launch could tell that it is gone.
    Unobserved,
    // The tool does not judge wait states.
    Unknown,
    Needed,
  };

  Need need = Need::Redundant;
  // Of two purposes with one need, the later in a list of them says more.
  unsigned rank = 0;
  std::string_view text;

  auto operator<=>(const Purpose&) const = default;
};

constexpr std::array kSchedules{Disturbance{}, order::kReversed};

// By the instruction's address.
using Purposes = std::map<u64, Purpose>;

inline void serve(Purposes& purposes, const Instruction& wait, const Purpose& purpose) {
  purposes[wait.address] = std::max(purposes[wait.address], purpose);
}

// s_waitcnt and its variants.
Purposes purposes_of_memory_waits(const Dispatch& dispatch);
// Invalidations and write-backs.
Purposes purposes_of_cache_instructions(const Dispatch& dispatch);
// The policy bits of vector memory instructions, by address and the bit's position.
std::map<std::pair<u64, unsigned>, Purpose> purposes_of_scope_bits(const Dispatch& dispatch);
// s_waitcnt_depctr, s_nop and v_nop, and on RDNA 1 the other instructions that mend a hazard.
Purposes purposes_of_alu_waits(const Dispatch& dispatch);

}  // namespace lanediff
