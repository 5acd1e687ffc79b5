// Scales packed bfloat16 values in single precision, and rounds back to nearest even with integer code.
#include <hip/hip_runtime.h>

__device__ unsigned round_to_bf16(float value) {
  if (value != value) return 0x7fc0;
  const unsigned bits = __float_as_uint(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

__global__ void scale_bf16(unsigned* out, const unsigned* in, const float* scales, unsigned pairs) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pairs) return;
  const float low = __uint_as_float(in[i] << 16);
  const float high = __uint_as_float(in[i] & 0xffff0000);
  out[i] = round_to_bf16(low * scales[i]) | round_to_bf16(high * scales[i]) << 16;
}
