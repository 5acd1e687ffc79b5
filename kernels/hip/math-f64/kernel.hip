// Calls the double math library; some angles are large enough to need the long argument reduction.
#include <hip/hip_runtime.h>

__global__ void math_calls(double* exps, double* logs, double* sines, double* powers, double* erfs,
                           const double* x, const double* bases, const double* angles, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  exps[i] = exp(x[i]);
  logs[i] = log(bases[i]);
  sines[i] = sin(angles[i]);
  powers[i] = pow(bases[i], x[i]);
  erfs[i] = erf(x[i]);
}
