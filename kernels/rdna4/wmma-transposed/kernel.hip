// Multiplies row-major matrices of halves with WMMA, a 16 by 16 tile to each wave, in either wave size. B's tiles are
// transposed as they are loaded.
#include <hip/hip_runtime.h>

constexpr int kTile = 16;
constexpr int kShare = kTile * kTile / __AMDGCN_WAVEFRONT_SIZE;
using Halves = _Float16 __attribute__((ext_vector_type(kShare)));
using Shorts = short __attribute__((ext_vector_type(kShare)));
using Sums = float __attribute__((ext_vector_type(kShare)));

__global__ void gemm(float* c, const _Float16* a, const _Float16* b, int depth) {
  if (threadIdx.x >= warpSize) return;
  const int lane = threadIdx.x;
  const int width = gridDim.x * kTile;
  // Where this lane's share of a row or a column starts.
  const int first = lane / 16 % 2 * 8 + lane / 32 * 4;
  const _Float16* row = a + (blockIdx.y * kTile + lane % kTile) * depth + first;
  const _Float16* piece = b + (lane / 16 % 2 * 8 + lane % 8) * width + blockIdx.x * kTile + lane / 8 % 2 * 8;
  Sums sums = {};
  for (int start = 0; start < depth; start += kTile) {
    Halves of_a;
    for (int k = 0; k < kShare; ++k) of_a[k] = row[start + k];
    auto* const from = (__attribute__((address_space(1))) Shorts*)(piece + start * width);
#if __AMDGCN_WAVEFRONT_SIZE == 32
    const auto of_b = __builtin_bit_cast(Halves, __builtin_amdgcn_global_load_tr_b128_v8i16(from));
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(of_a, of_b, sums);
#else
    const auto of_b = __builtin_bit_cast(Halves, __builtin_amdgcn_global_load_tr_b128_v4i16(from));
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12(of_a, of_b, sums);
#endif
  }
  for (int i = 0; i < kShare; ++i) c[(blockIdx.y * kTile + first + i) * width + blockIdx.x * kTile + lane % kTile] = sums[i];
}
