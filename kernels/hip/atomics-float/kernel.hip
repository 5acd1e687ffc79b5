// Sums values and their squares by group, with float atomics in LDS and float and double ones in memory.
#include <hip/hip_runtime.h>

constexpr unsigned kGroups = 16;

__global__ void sum_by_group(float* sums, double* squares, const float* values, const unsigned char* groups,
                             unsigned n) {
  __shared__ float block_sums[kGroups];
  if (threadIdx.x < kGroups) block_sums[threadIdx.x] = 0;
  __syncthreads();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    const float value = values[i];
    atomicAdd(&block_sums[groups[i]], value);
    atomicAdd(&squares[groups[i]], static_cast<double>(value) * value);
  }
  __syncthreads();
  if (threadIdx.x < kGroups) atomicAdd(&sums[threadIdx.x], block_sums[threadIdx.x]);
}
