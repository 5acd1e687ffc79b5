// `step` is used in a divergent loop and after it. Lanes with no trips skip the loop, so it must not sink into it.
#include <hip/hip_runtime.h>

__global__ void skipped_loop(unsigned* out, const unsigned* trips) {
  const unsigned step = threadIdx.x ^ 85;
  unsigned sum = 1;
#pragma nounroll
  for (unsigned left = trips[threadIdx.x]; left != 0; --left) sum = sum * step + left;
  out[threadIdx.x] = sum - step;
}
