#pragma once

#include <string_view>
#include <vector>

#include "case/hints.h"
#include "case/launch.h"
#include "case/setting.h"

namespace lanediff {

// The keys of a case's top table.
inline const std::vector<std::string_view> kCaseKeys{
    "source", "kernel",   "target", "flags",     "wave_size",          "grid",
    "block",  "lds",      "stack",  "tolerance", "absolute_tolerance", "arg",
    "buffer", "variable", "hint"};

// The launch that a case's top table states. Its buffers are in the order [[arg]], [[buffer]], [[variable]].
Launch read_launch(const Setting& top);
// Those of `grid`, `block` and `lds` that a table states.
Hints shape_as_hints(const Setting& table);

}  // namespace lanediff
