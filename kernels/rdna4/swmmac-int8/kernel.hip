// Signed weights, of which two in every four are zero, times unsigned pixels with SWMMAC. One register has the indices
// of both steps.
#include <hip/hip_runtime.h>

using Weights = int __attribute__((ext_vector_type(2)));
using Pixels = int __attribute__((ext_vector_type(4)));
using Sums = int __attribute__((ext_vector_type(8)));

// Both matrices lie with their 64 terms side by side. Only the 32 kept weights of a row are stored, and each has two
// bits that give its place among four.
__global__ void product(int* out, const Weights* weights, const unsigned* places, const Pixels* pixels, const int* bias) {
  const int line = threadIdx.x % 16;
  const int half = threadIdx.x / 16;
  const int first = 4 * line + 2 * half;
  const unsigned indices = places[2 * line + half];
  Sums sums;
  for (int i = 0; i < 8; ++i) sums[i] = bias[8 * half + i];
  for (int step = 0; step < 2; ++step) {
    sums = __builtin_amdgcn_swmmac_i32_16x16x32_iu8_w32(true, weights[first + step], false, pixels[first + step], sums,
                                                        indices >> 16 * step, false);
  }
  for (int i = 0; i < 8; ++i) out[16 * (8 * half + i) + line] = sums[i];
}
