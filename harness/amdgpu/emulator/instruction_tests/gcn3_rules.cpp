// Where GCN 3 differs from Vega, by LLVM's account of it.

#include "emulator/instruction_tests/vector_rules.h"

namespace lanediff::oracle {

void add_gcn3_rules(VectorRules& rules) {
  // Every sum has a carry, and no name says so.
  std::erase_if(rules, [](const VectorRule& rule) {
    return rule.name == "v_add_u32" || rule.name == "v_sub_u32" || rule.name == "v_subrev_u32";
  });
  for (const std::string stem : {"v_add", "v_sub", "v_subrev", "v_addc", "v_subb", "v_subbrev"})
    rules.alias(stem + "_u32", stem + "_co_u32");
  for (VectorRule& rule : rules) {
    // GCNSubtarget::zeroesHigh16BitsOfDest.
    rule.quirks &= ~kKeepsOtherHalf;
    // GCNSubtarget::supportsMinMaxDenormModes.
    const bool picks =
        rule.name.starts_with("v_min") || rule.name.starts_with("v_max") || rule.name.starts_with("v_med3");
    if (picks) rule.quirks |= kNeverFlushesSources | kNeverFlushesResult;
  }
}

}  // namespace lanediff::oracle
