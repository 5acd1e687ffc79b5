#pragma once

#include "result/finding.h"

namespace lanediff {

struct CodeSize {
  u64 instructions = 0;
  u64 valu = 0;
  u64 sgprs = 0;
  u64 vgprs = 0;
};

// Before register allocation, the registers counted are virtual ones.
struct PassActivity {
  std::string pass;
  u64 fired = 0;
  CodeSize before;
  CodeSize after;
};

struct ChosenVariant {
  std::string transformation;
  std::string variant;
  // Of a fault: observed, feared or injected.
  std::string label;
  std::string summary;
};

// What the passes of one `gcn` build did to a kernel.
struct TransformationReport {
  Side side = Side::Only;
  std::vector<ChosenVariant> variants;
  std::vector<PassActivity> passes;
  // Of the final code. Absent where the compiler crashed.
  std::optional<CodeSize> code;
};

}  // namespace lanediff
