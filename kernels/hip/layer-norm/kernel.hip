// Layer normalisation of each row, with the row cached in dynamic LDS beside a static reduction buffer.
#include <hip/hip_runtime.h>

constexpr unsigned kBlockSize = 128;

__device__ float block_sum(float value, float* partial) {
  partial[threadIdx.x] = value;
  for (unsigned stride = kBlockSize / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  __syncthreads();
  const float total = partial[0];
  __syncthreads();
  return total;
}

__global__ void layer_norm(float* out, const float* in, const float* gains, const float* biases, int columns,
                           float epsilon) {
  __shared__ float partial[kBlockSize];
  extern __shared__ float row[];
  for (int i = threadIdx.x; i < columns; i += kBlockSize) row[i] = in[blockIdx.x * columns + i];

  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += kBlockSize) sum += row[i];
  const float mean = block_sum(sum, partial) / columns;
  float squares = 0;
  for (int i = threadIdx.x; i < columns; i += kBlockSize) squares += (row[i] - mean) * (row[i] - mean);
  const float scale = rsqrtf(block_sum(squares, partial) / columns + epsilon);
  for (int i = threadIdx.x; i < columns; i += kBlockSize) {
    out[blockIdx.x * columns + i] = (row[i] - mean) * scale * gains[i] + biases[i];
  }
}
