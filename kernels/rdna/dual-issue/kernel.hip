// Independent chains of float operations, which wave32 code issues in pairs. Each step swaps its values round.
#include <hip/hip_runtime.h>

__global__ void rotate(float4* out, const float4* points, int turns) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p = points[i];
  for (int turn = 0; turn < turns; ++turn) {
    const float x = p.y * 3.0f + p.w;
    const float y = p.x - p.z;
    const float z = p.w > p.x ? p.y : p.z * 0.5f;
    p = {x, y, z, p.x + 1.5f};
  }
  out[i] = p;
}
