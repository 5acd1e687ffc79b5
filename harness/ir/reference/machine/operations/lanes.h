#pragma once

// What depends on where a work-item is, and on the other lanes of its wave.

#include "reference/machine/code.h"

namespace lanediff::reference {

// op.immediate is the axis.
void run_item_id(Wave& wave, const Op& op);
void run_group_id(Wave& wave, const Op& op);
void run_lane_id(Wave& wave, const Op& op);
void run_wave_size(Wave& wave, const Op& op);
// Inputs: the mask, the start, and the lane's id. op.immediate is the lane of the mask's first bit.
Scalar count_below_rule(const Op& op, const Scalar* in);

void run_barrier(Wave& wave, const Op& op);
void run_barrier_signal(Wave& wave, const Op& op);
void run_barrier_wait(Wave& wave, const Op& op);
void run_wave_id(Wave& wave, const Op& op);

// Leaves the run open unless all lanes agree about the input.
void run_expect_uniform(Wave& wave, const Op& op);
void run_ballot(Wave& wave, const Op& op);
void run_read_first_lane(Wave& wave, const Op& op);
// Inputs: the value and the lane.
void run_read_lane(Wave& wave, const Op& op);
// Inputs: the value, the lane and the old value.
void run_write_lane(Wave& wave, const Op& op);
// Inputs: four times the other lane, and the value.
void run_pull(Wave& wave, const Op& op);
void run_push(Wave& wave, const Op& op);
// Inputs: the value and the pattern.
void run_swizzle(Wave& wave, const Op& op);
// Inputs: the old value, the value, the control, the row mask, the bank mask, and whether no source means 0.
void run_dpp(Wave& wave, const Op& op);
// Inputs: the value and eight selectors.
void run_dpp8(Wave& wave, const Op& op);
// Inputs: the old value, the value, two words of selectors, whether lanes that are off are read, and whether
// they give 0. op.immediate is 16 to read the neighbouring row, else 0.
void run_row_permute(Wave& wave, const Op& op);
void run_half_swap(Wave& wave, const Op& op);
// Folds the active lanes' values with op.rule.
void run_wave_reduction(Wave& wave, const Op& op);

// The first input in the lanes that are on, and the second in the rest.
void run_set_inactive(Wave& wave, const Op& op);
// Turns all lanes on, and back.
void run_enter_whole_wave(Wave& wave, const Op& op);
void run_leave_whole_wave(Wave& wave, const Op& op);

struct MatrixShape {
  unsigned size;
  unsigned depth;
  unsigned blocks;
  // How many neighbouring rows of the result a lane holds.
  unsigned run_length;
};

// An MFMA with no broadcasts. Inputs: the elements of A, of B and of C. op.immediate is the shape.
void run_matrix_product(Wave& wave, const Op& op);
constexpr u64 pack(const MatrixShape& shape) {
  return shape.size | shape.depth << 8 | shape.blocks << 16 | shape.run_length << 24;
}

// A WMMA of 16 by 16 by 16. Inputs: the 16 elements of A, of B, and the lane's share of C. op.immediate has
// these bits.
void run_wave_matrix_product(Wave& wave, const Op& op);
enum WaveMatrixMode : u8 { kSignedA = 1, kSignedB = 2, kSaturates = 4 };

}  // namespace lanediff::reference
