// Scales, swizzles and selects float4 vectors, with a vector as an argument.

__kernel void saxpy_vectors(__global float4* y, __global const float4* x, float4 scales, uint n) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  const float4 sum = scales * x[i].wzyx + y[i];
  y[i] = select(sum, (float4)(dot(x[i], scales)), sum < 0.0f);
}
