#pragma once

#include <optional>

#include "checks/hazard/step.h"

namespace lanediff::hazard {

struct MatrixTiming {
  // kDgemm, kSgemm or kXdl.
  Kind pipeline;
  u8 passes;
};

// Nothing for an instruction that is no MFMA or SMFMAC. `modifiers` is cbsz | abid << 3 | blgp << 7.
std::optional<MatrixTiming> matrix_timing(std::string_view mnemonic, u32 modifiers, Generation generation);

}  // namespace lanediff::hazard
