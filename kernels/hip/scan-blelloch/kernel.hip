// Exclusive prefix sum of each tile, by an up-sweep and a down-sweep in dynamic LDS.
#include <hip/hip_runtime.h>

__global__ void exclusive_scan(unsigned* out, unsigned* totals, const unsigned* in, unsigned n) {
  extern __shared__ unsigned tree[];
  const unsigned tile_size = 2 * blockDim.x;
  const unsigned first = blockIdx.x * tile_size;
  for (unsigned i = threadIdx.x; i < tile_size; i += blockDim.x) tree[i] = first + i < n ? in[first + i] : 0;

  for (unsigned stride = 1; stride < tile_size; stride *= 2) {
    __syncthreads();
    const unsigned right = 2 * stride * (threadIdx.x + 1) - 1;
    if (right < tile_size) tree[right] += tree[right - stride];
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    totals[blockIdx.x] = tree[tile_size - 1];
    tree[tile_size - 1] = 0;
  }
  for (unsigned stride = tile_size / 2; stride > 0; stride /= 2) {
    __syncthreads();
    const unsigned right = 2 * stride * (threadIdx.x + 1) - 1;
    if (right < tile_size) {
      const unsigned left_sum = tree[right - stride];
      tree[right - stride] = tree[right];
      tree[right] += left_sum;
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < tile_size && first + i < n; i += blockDim.x) out[first + i] = tree[i];
}
