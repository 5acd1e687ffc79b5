// Sums 32-bit values into one 64-bit total a block, with a grid-stride loop and a tree in LDS.
#include <hip/hip_runtime.h>

constexpr unsigned kBlockSize = 128;

__global__ void reduce_sum(long long* sums, const int* in, unsigned n) {
  __shared__ long long partial[kBlockSize];
  long long sum = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  partial[threadIdx.x] = sum;
  __syncthreads();
  for (unsigned stride = kBlockSize / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
