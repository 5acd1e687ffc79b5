// Gathers statistics into __device__ variables with 64-bit atomics, in LDS and in memory.
#include <hip/hip_runtime.h>

__device__ unsigned long long total = 1000;
__device__ unsigned long long smallest = ~0ull;
__device__ unsigned long long largest;
__device__ unsigned long long parity;
__device__ int lowest_word;
__device__ unsigned finished_blocks;
__device__ unsigned last_block_count;

__global__ void gather_statistics(const unsigned long long* in, unsigned n) {
  __shared__ unsigned long long block_total;
  __shared__ unsigned long long block_largest;
  if (threadIdx.x == 0) block_total = block_largest = 0;
  __syncthreads();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    const unsigned long long value = in[i];
    atomicAdd(&block_total, value);
    atomicMax(&block_largest, value);
    atomicMin(&smallest, value);
    atomicXor(&parity, value);
    atomicMin(&lowest_word, static_cast<int>(value));
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicAdd(&total, block_total);
  atomicMax(&largest, block_largest);
  __threadfence();
  if (atomicAdd(&finished_blocks, 1u) == gridDim.x - 1) atomicAdd(&last_block_count, 1u);
}
