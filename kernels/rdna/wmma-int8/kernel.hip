// Signed weights times unsigned pixels, as a whole tile with WMMA, and its diagonal with mixed dot products.
#include <hip/hip_runtime.h>

using Bytes = int __attribute__((ext_vector_type(4)));
using Sums = int __attribute__((ext_vector_type(8)));

// Both matrices lie with their 16 terms side by side.
__global__ void product(int* out, int* dots, const Bytes* weights, const Bytes* pixels, const int* bias) {
  const int line = threadIdx.x % 16;
  const Bytes a = weights[line];
  const Bytes b = pixels[line];
  Sums sums;
  for (int i = 0; i < 8; ++i) sums[i] = bias[2 * i + threadIdx.x / 16];
  sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a, false, b, sums, false);
  for (int i = 0; i < 8; ++i) out[32 * i + threadIdx.x] = sums[i];

  int dot = 0;
  for (int i = 0; i < 4; ++i) dot = __builtin_amdgcn_sudot4(true, a[i], false, b[i], dot, false);
  if (threadIdx.x < 16) dots[line] = dot;
}
