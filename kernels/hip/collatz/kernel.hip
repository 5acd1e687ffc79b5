// Follows Collatz sequences in a loop with two exits, which lanes leave on different trips.
#include <hip/hip_runtime.h>

__global__ void collatz(int* steps, unsigned long long* peaks, const unsigned* starts, unsigned n,
                        int limit) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned long long value = starts[i];
  unsigned long long peak = value;
  int step = 0;
  while (value != 1) {
    if (step == limit) {
      step = -1;
      break;
    }
    ++step;
    if (value % 2 == 0) {
      value /= 2;
      continue;
    }
    value = 3 * value + 1;
    if (value > peak) peak = value;
  }
  steps[i] = step;
  peaks[i] = peak;
}
