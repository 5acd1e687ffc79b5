// Softmax of each row, one wave a row, with butterfly shuffles for the maximum and the sum.
#include <hip/hip_runtime.h>

// The lanes that a shuffle reaches: on RDNA 32, even in a wave of 64.
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr int kReach = 32;
#else
constexpr int kReach = 64;
#endif

template <typename Combine>
__device__ float wave_reduce(float value, Combine combine) {
  for (int mask = kReach / 2; mask > 0; mask /= 2) value = combine(value, __shfl_xor(value, mask, kReach));
  return value;
}

__global__ void softmax(float* out, const float* logits, int rows, int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows || threadIdx.x >= kReach) return;
  logits += row * columns;
  out += row * columns;

  float largest = -INFINITY;
  for (int i = threadIdx.x; i < columns; i += kReach) largest = fmaxf(largest, logits[i]);
  largest = wave_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += kReach) sum += expf(logits[i] - largest);
  sum = wave_reduce(sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < columns; i += kReach) out[i] = expf(logits[i] - largest) / sum;
}
