#include "isa/registers.h"

#include <fmt/core.h>

namespace lanediff {

std::string register_name(Reg reg) {
  if (reg >= kAgpr0) return fmt::format("a{}", reg - kAgpr0);
  if (reg >= kVgpr0) return fmt::format("v{}", reg - kVgpr0);
  if (reg < kVcc) return fmt::format("s{}", reg);
  if (reg == kScc) return "scc";
  if (reg == kM0) return "m0";
  const char* half = reg % 2 == 0 ? "lo" : "hi";
  switch (reg & ~1) {
    case kFlatScratch: return fmt::format("flat_scratch_{}", half);
    case kXnackMask: return fmt::format("xnack_mask_{}", half);
    case kVcc: return fmt::format("vcc_{}", half);
    case kExec: return fmt::format("exec_{}", half);
    default: return fmt::format("ttmp{}", reg - kTtmp0);
  }
}

}  // namespace lanediff
