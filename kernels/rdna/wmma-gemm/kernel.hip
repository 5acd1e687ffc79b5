// Multiplies matrices of halves with WMMA, a 16 by 16 tile to the first wave of each block, in either wave size.
#include <hip/hip_runtime.h>

constexpr int kTile = 16;
constexpr int kSums = kTile * kTile / __AMDGCN_WAVEFRONT_SIZE;
using Line = _Float16 __attribute__((ext_vector_type(kTile)));
using Sums = float __attribute__((ext_vector_type(kSums)));

__global__ void gemm(float* c, const _Float16* a, const _Float16* b, int depth) {
  if (threadIdx.x >= warpSize) return;
  const int width = gridDim.x * kTile;
  const int line = threadIdx.x % kTile;
  const int column = blockIdx.x * kTile + line;
  Sums sums = {};
  for (int start = 0; start < depth; start += kTile) {
    Line of_a, of_b;
    for (int k = 0; k < kTile; ++k) {
      of_a[k] = a[(blockIdx.y * kTile + line) * depth + start + k];
      of_b[k] = b[(start + k) * width + column];
    }
#if __AMDGCN_WAVEFRONT_SIZE == 32
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(of_a, of_b, sums);
#else
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w64(of_a, of_b, sums);
#endif
  }
  for (int i = 0; i < kSums; ++i) {
    const int row = blockIdx.y * kTile + (i * warpSize + threadIdx.x) / kTile;
    c[row * width + column] = sums[i];
  }
}
