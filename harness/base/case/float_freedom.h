#pragma once

namespace lanediff {

// What a build's flags and its target allow beyond what the IR says.
struct FloatFreedom {
  bool contracts = false;
  bool is_fast = false;
  bool flushes_denormals = false;
  // The target has a dot product of halves, which compilers select for plain sums.
  bool selects_dots = true;
};

}  // namespace lanediff
