// Finds the first largest element of each row, with shuffles inside a wave and LDS between waves.
#include <hip/hip_runtime.h>

// The lanes that a shuffle reaches: on RDNA 32, even in a wave of 64.
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr int kReach = 32;
#else
constexpr int kReach = 64;
#endif
constexpr int kParts = 128 / kReach;

struct Candidate {
  float value;
  int position;
};

__device__ Candidate better(Candidate a, Candidate b) {
  return b.value > a.value || (b.value == a.value && b.position < a.position) ? b : a;
}

__global__ void argmax_rows(float* maxima, int* positions, const float* in, int columns) {
  __shared__ Candidate part_best[kParts];
  const float* row = in + blockIdx.x * columns;
  Candidate best{-INFINITY, columns};
  for (int i = threadIdx.x; i < columns; i += blockDim.x) best = better(best, {row[i], i});
  for (int offset = kReach / 2; offset > 0; offset /= 2) {
    best = better(best, {__shfl_down(best.value, offset, kReach), __shfl_down(best.position, offset, kReach)});
  }
  if (threadIdx.x % kReach == 0) part_best[threadIdx.x / kReach] = best;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int part = 1; part < kParts; ++part) best = better(best, part_best[part]);
    maxima[blockIdx.x] = best.value;
    positions[blockIdx.x] = best.position;
  }
}
