// Converts between integers and floats of both widths, and rounds to whole numbers in every direction.
#include <hip/hip_runtime.h>

__global__ void convert(float (*rounded)[5], long long (*truncated)[5], float (*to_float)[5],
                        double (*to_double)[4], const float* floats, const double* doubles,
                        const long long* integers, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float single = floats[i];
  const double wide = doubles[i];
  const long long integer = integers[i];

  rounded[i][0] = floorf(single);
  rounded[i][1] = ceilf(single);
  rounded[i][2] = truncf(single);
  rounded[i][3] = rintf(single);
  // Adding zero drops the sign of a zero, which found/round-loses-negative-zero tests instead.
  rounded[i][4] = roundf(single) + 0.0f;

  truncated[i][0] = static_cast<int>(single);
  truncated[i][1] = static_cast<unsigned>(2 * fabsf(single));
  truncated[i][2] = static_cast<long long>(single * 0x1p20f);
  truncated[i][3] = static_cast<long long>(wide);
  truncated[i][4] = static_cast<int>(wide * 0x1p-32);

  to_float[i][0] = static_cast<int>(integer);
  to_float[i][1] = static_cast<unsigned>(integer);
  to_float[i][2] = integer;
  to_float[i][3] = static_cast<unsigned long long>(integer);
  to_float[i][4] = wide;

  to_double[i][0] = static_cast<int>(integer);
  to_double[i][1] = integer;
  to_double[i][2] = static_cast<unsigned long long>(integer);
  to_double[i][3] = single;
}
