// Signed and unsigned division of 64, 32 and 16 bits, by divergent, uniform and constant divisors.
#include <hip/hip_runtime.h>

__global__ void divide(long long (*wide)[6], int (*narrow)[6], const long long* dividends,
                       const long long* divisors, unsigned long long common_divisor, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const long long a = dividends[i];
  const long long b = divisors[i];
  wide[i][0] = a / b;
  wide[i][1] = a % b;
  wide[i][2] = static_cast<unsigned long long>(a) / static_cast<unsigned long long>(b);
  wide[i][3] = static_cast<unsigned long long>(a) % static_cast<unsigned long long>(b);
  wide[i][4] = static_cast<unsigned long long>(a) % common_divisor;
  wide[i][5] = a / 1000;
  narrow[i][0] = static_cast<int>(a) / static_cast<int>(b);
  narrow[i][1] = static_cast<int>(a) % static_cast<int>(b);
  narrow[i][2] = static_cast<unsigned>(a) / static_cast<unsigned>(b);
  narrow[i][3] = static_cast<unsigned>(a) % static_cast<unsigned>(b);
  narrow[i][4] = static_cast<short>(a) / static_cast<short>(b);
  narrow[i][5] = static_cast<int>(a) % 7;
}
