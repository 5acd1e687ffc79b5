// Finds the first largest element of each row, with shuffles inside a wave and LDS between waves.
#include <hip/hip_runtime.h>

constexpr int kWaveSize = 64;
constexpr int kWaves = 2;

struct Candidate {
  float value;
  int position;
};

__device__ Candidate better(Candidate a, Candidate b) {
  return b.value > a.value || (b.value == a.value && b.position < a.position) ? b : a;
}

__global__ void argmax_rows(float* maxima, int* positions, const float* in, int columns) {
  __shared__ Candidate wave_best[kWaves];
  const float* row = in + blockIdx.x * columns;
  Candidate best{-INFINITY, columns};
  for (int i = threadIdx.x; i < columns; i += blockDim.x) best = better(best, {row[i], i});
  for (int offset = kWaveSize / 2; offset > 0; offset /= 2) {
    best = better(best, {__shfl_down(best.value, offset), __shfl_down(best.position, offset)});
  }
  if (threadIdx.x % kWaveSize == 0) wave_best[threadIdx.x / kWaveSize] = best;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int wave = 1; wave < kWaves; ++wave) best = better(best, wave_best[wave]);
    maxima[blockIdx.x] = best.value;
    positions[blockIdx.x] = best.position;
  }
}
