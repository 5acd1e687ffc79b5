// Sorts each tile of signed keys in place with a bitonic network in LDS.
#include <hip/hip_runtime.h>

constexpr unsigned kTileSize = 128;

__global__ void bitonic_sort(int* keys, unsigned n) {
  __shared__ int tile[kTileSize];
  const unsigned self = threadIdx.x;
  const unsigned i = blockIdx.x * kTileSize + self;
  tile[self] = i < n ? keys[i] : INT32_MAX;
  __syncthreads();
  for (unsigned run = 2; run <= kTileSize; run *= 2) {
    for (unsigned distance = run / 2; distance > 0; distance /= 2) {
      const unsigned partner = self ^ distance;
      if (partner > self) {
        const int low = tile[self];
        const int high = tile[partner];
        const bool ascending = (self & run) == 0;
        if ((low > high) == ascending) {
          tile[self] = high;
          tile[partner] = low;
        }
      }
      __syncthreads();
    }
  }
  if (i < n) keys[i] = tile[self];
}
