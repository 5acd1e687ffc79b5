#pragma once

// RDNA 4's matrices, whose rows and columns are each split among two or four lanes.

#include "reference/machine/code.h"

namespace lanediff::reference {

struct SplitShape {
  // How many elements a row of A stores.
  unsigned depth;
  // Of a factor in its register.
  unsigned width;
  bool is_sparse;

  unsigned length(bool is_b) const { return is_b && is_sparse ? 2 * depth : depth; }
  // In one lane. They fill at least a dword, and lanes that are then left over are ignored.
  unsigned items(bool is_b, unsigned lanes) const { return std::max(16 * length(is_b) / lanes, 32 / width); }
};

// A WMMA or SWMMAC. Inputs: the lane's share of A, of B and of C, and any indices. op.immediate is the shape
// and a WaveMatrixMode.
void run_split_matrix_product(Wave& wave, const Op& op);
constexpr u64 pack(const SplitShape& shape) {
  return shape.depth << 8 | shape.width << 16 | u64{shape.is_sparse} << 24;
}

// One step of such a product, within a lane. Inputs: four factors, their four partners, and the addend.
void run_dot4(Wave& wave, const Op& op);

// Every eight lanes transpose their eight inputs. op.immediate counts the results.
void run_transpose(Wave& wave, const Op& op);

}  // namespace lanediff::reference
