#include <hip/hip_runtime.h>

__global__ void scale(float* out, const float* in, float factor) { out[threadIdx.x] = in[threadIdx.x] * factor + 0.1f; }

int main() {
  float values[64];
  for (int i = 0; i < 64; ++i) values[i] = 0.37f * i;
  float *in, *out;
  hipMalloc(&in, sizeof values);
  hipMalloc(&out, sizeof values);
  hipMemcpy(in, values, sizeof values, hipMemcpyHostToDevice);
  scale<<<1, 64>>>(out, in, 1.7f);
  return hipDeviceSynchronize();
}
