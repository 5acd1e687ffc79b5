// Two uniform PHIs take a VGPR on the back edge. For `carry` it is the 9 that the loop also stores, which can be
// folded. For `level` it is a float product, which cannot.
#include <hip/hip_runtime.h>

__global__ void horner(unsigned* out, unsigned* rows, unsigned n, unsigned seed, float start) {
  unsigned row = n, hash = n, carry = seed;
  float level = start;
#pragma nounroll
  do {
    const unsigned cell = --row * 64 + threadIdx.x;
    level *= 3;
    rows[cell] = 9;
    out[cell] = static_cast<unsigned>(level) + threadIdx.x;
    hash = ((hash * 31) ^ carry) + row;
    carry = 9;
  } while (row != 0);
  rows[threadIdx.x] = hash;
}
