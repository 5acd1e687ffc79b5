// The pass counts that chapter 12 of each CDNA manual lists follow from an instruction's shape and types.

#include "checks/hazard/matrix_timing.h"

namespace lanediff::hazard {
namespace {

// Formats 0 and 1 of an f8f6f4 instruction are the 8-bit ones.
bool has_8_bit_input(u32 modifiers) { return bits(modifiers, 2, 0) < 2 || bits(modifiers, 9, 7) < 2; }

}  // namespace

std::optional<MatrixTiming> matrix_timing(std::string_view mnemonic, u32 modifiers, Generation generation) {
  if (!mnemonic.starts_with("v_mfma_") && !mnemonic.starts_with("v_smfmac_")) return std::nullopt;
  const auto has = [&](std::string_view part) { return mnemonic.find(part) != mnemonic.npos; };
  const u8 full_passes = has("_32x32x") ? 16 : has("_16x16x") ? 8 : 2;

  if (mnemonic.ends_with("f64")) {
    if (has("_4x4x")) return MatrixTiming{kDgemm, 4};
    return MatrixTiming{kDgemm, static_cast<u8>(generation >= Generation::Cdna4 ? 16 : 8)};
  }
  if (generation < Generation::Cdna3) return MatrixTiming{kXdl, full_passes};
  if (mnemonic.ends_with("_f32")) return MatrixTiming{kSgemm, full_passes};
  // From CDNA3 on, a single block of narrow inputs takes half as long.
  const bool has_blocks = has("b_");
  const bool is_slow = has_blocks || (mnemonic.ends_with("f8f6f4") && has_8_bit_input(modifiers));
  return MatrixTiming{kXdl, static_cast<u8>(is_slow ? full_passes : full_passes / 2)};
}

}  // namespace lanediff::hazard
