#pragma once

#include "scan/decoded_code.h"

namespace lanediff::scan {

// Where one function's instructions lead, as far as the function itself tells.
struct JumpTargets {
  // The addresses of each s_setpc and s_swappc whose register is worked out from the PC on all paths.
  std::map<Index, std::vector<u64>> of_jumps;
  // The branches that pick between the two halves of a long branch, and whether each is taken.
  std::map<Index, bool> decided_branches;
  // The instructions that a branch or a jump of this function leads to.
  std::vector<Index> labels;
};

JumpTargets find_jump_targets(const KernelContext& context, const DecodedCode& code,
                              const DecodedCode::Function& function);

// Whether the next instruction can follow, if only after a call.
bool falls_through(const Instruction& instruction);

}  // namespace lanediff::scan
