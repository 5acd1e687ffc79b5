// Correctly rounded double division and square root, with zeros, infinities and subnormal values.
#include <hip/hip_runtime.h>

__global__ void divide_and_root(double* quotients, double* roots, const double* a, const double* b,
                                unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  quotients[i] = a[i] / b[i];
  roots[i] = sqrt(fabs(a[i]));
}
