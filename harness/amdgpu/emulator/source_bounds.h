#pragma once

#include <optional>

#include "support/bytes.h"

namespace lanediff {

// What a launch's source says about every correct build of it. Of code with no IR, nothing is known.
struct SourceBounds {
  // The IR reads no LDS out of range, so code that does is at fault, although hardware gives it zeros.
  bool stays_in_lds = false;
  // A compiler chose the size of the stack frames, so a stack that the launch states may just be too small.
  bool is_compiled = false;
  // Its fences and atomics reach past a workgroup only at system scope, so its workgroups might be on
  // different GPUs.
  bool spans_agents = false;
  // The most that a lane can need beyond the kernel's fixed scratch.
  std::optional<u64> stack_bytes;
};

}  // namespace lanediff
