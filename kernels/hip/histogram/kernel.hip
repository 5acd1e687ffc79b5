// Counts bytes into 64 bins with LDS atomics, then merges the blocks with global atomics.
#include <hip/hip_runtime.h>

constexpr unsigned kBins = 64;

__global__ void histogram(unsigned* bins, const unsigned char* bytes, unsigned n) {
  __shared__ unsigned block_bins[kBins];
  if (threadIdx.x < kBins) block_bins[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&block_bins[bytes[i] / (256 / kBins)], 1u);
  }
  __syncthreads();
  if (threadIdx.x < kBins && block_bins[threadIdx.x] != 0)
    atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}
