// A quantised layer: dot products of signed bytes, rescaled in fixed point and clamped to a byte.
#include <hip/hip_runtime.h>

__device__ int dot(char4 a, char4 b, int sum) {
  const auto widen = [](signed char byte) -> int { return byte; };
  return sum + widen(a.x) * widen(b.x) + widen(a.y) * widen(b.y) + widen(a.z) * widen(b.z) +
         widen(a.w) * widen(b.w);
}

__global__ void quantised_gemv(signed char* out, int* sums, const char4* weights, const char4* activations,
                               int rows, int columns, int multiplier, int shift) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const int quads = columns / 4;
  int sum = 0;
  for (int i = 0; i < quads; ++i) sum = dot(weights[row * quads + i], activations[i], sum);
  sums[row] = sum;
  const int scaled = (static_cast<long long>(sum) * multiplier + (1ll << (shift - 1))) >> shift;
  out[row] = min(max(scaled, -128), 127);
}
