// Multiplies to 128 bits, and divides the product by shifting and subtracting.
#include <hip/hip_runtime.h>

using Wide = unsigned __int128;

struct Division {
  Wide quotient;
  unsigned long long remainder;
};

__device__ Division divide(Wide dividend, unsigned long long divisor) {
  Wide quotient = 0;
  for (int shift = 64 + __builtin_clzll(divisor); shift >= 0; --shift) {
    const Wide multiple = Wide{divisor} << shift;
    if (dividend >= multiple) {
      dividend -= multiple;
      quotient |= Wide{1} << shift;
    }
  }
  return {quotient, static_cast<unsigned long long>(dividend)};
}

__global__ void multiply_divide(Wide* quotients, unsigned long long* remainders, long long* signed_highs,
                                const unsigned long long* a, const unsigned long long* b,
                                const unsigned long long* moduli, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Division division = divide(Wide{a[i]} * b[i], moduli[i]);
  quotients[i] = division.quotient;
  remainders[i] = division.remainder;
  signed_highs[i] = __int128{static_cast<long long>(a[i])} * static_cast<long long>(b[i]) >> 64;
}
