// Calls the float math library; some angles are large enough to need the long argument reduction.
#include <hip/hip_runtime.h>

__global__ void math_calls(float* exps, float* logs, float* sines, float* powers, float* erfs, const float* x,
                           const float* bases, const float* angles, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  exps[i] = expf(x[i]);
  logs[i] = logf(bases[i]);
  sines[i] = sinf(angles[i]);
  powers[i] = powf(bases[i], x[i]);
  erfs[i] = erff(x[i]);
}
