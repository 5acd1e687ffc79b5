// Softmax of each row, one wave a row, with butterfly shuffles for the maximum and the sum.
#include <hip/hip_runtime.h>

constexpr int kWaveSize = 64;

template <typename Combine>
__device__ float wave_reduce(float value, Combine combine) {
  for (int mask = kWaveSize / 2; mask > 0; mask /= 2) value = combine(value, __shfl_xor(value, mask));
  return value;
}

__global__ void softmax(float* out, const float* logits, int rows, int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  logits += row * columns;
  out += row * columns;

  float largest = -INFINITY;
  for (int i = threadIdx.x; i < columns; i += kWaveSize) largest = fmaxf(largest, logits[i]);
  largest = wave_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += kWaveSize) sum += expf(logits[i] - largest);
  sum = wave_reduce(sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < columns; i += kWaveSize) out[i] = expf(logits[i] - largest) / sum;
}
