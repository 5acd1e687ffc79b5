#pragma once

namespace lanediff {

// What a build's flags and its target allow beyond what the IR says.
struct FloatFreedom {
  bool contracts = false;
  bool is_fast = false;
  bool flushes_denormals = false;
  // The target has a dot product of halves, which compilers select for plain sums.
  bool selects_dots = true;
  // Its 8-bit floats are the FNUZ formats, and not OCP's.
  bool has_fnuz_floats = false;
};

}  // namespace lanediff
