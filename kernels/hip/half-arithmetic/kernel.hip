// Packed and scalar half-precision arithmetic, with subnormal and overflowing results.
#include <hip/hip_runtime.h>

using Half2 = _Float16 __attribute__((ext_vector_type(2)));

__device__ Half2 multiply_add(_Float16 scale, Half2 a, Half2 b) {
  const _Float16 low = __builtin_fmaf16(scale, a.x, b.x);
  const _Float16 high = __builtin_fmaf16(scale, a.y, b.y);
  return Half2{low, high};
}

__global__ void half_arithmetic(Half2* axpy, Half2* products, Half2* crossed, float* gaps, const Half2* x,
                                const Half2* y, float alpha, unsigned pairs) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pairs) return;
  const Half2 a = x[i];
  const Half2 b = y[i];
  axpy[i] = multiply_add(static_cast<_Float16>(alpha), a, b);
  products[i] = a * b;
  crossed[i] = a + b.yx;
  const _Float16 gap = a.x > b.y ? a.x - b.y : b.y - a.x;
  gaps[i] = gap;
}
