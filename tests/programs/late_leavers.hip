// The miscompile of kernels/miscompiles/sink-past-divergent-loop, in the form of a bug report. LLVM 14 to 16 sink the
// second addition out of the loop, where every lane sees the counter of the lane that left last.

#include <hip/hip_runtime.h>

#include <cstdio>

typedef unsigned Pair __attribute__((ext_vector_type(2)));

__host__ __device__ unsigned climb(unsigned start, unsigned lane) {
  const Pair base = {start, lane};
  Pair sum;
  unsigned step = 1;
  do {
    step *= 3;
    sum = base + step;
  } while (sum.x <= 1000);
  return sum.y;
}

__global__ void climb_all(unsigned* out, const unsigned* in) { out[threadIdx.x] = climb(in[threadIdx.x], threadIdx.x); }

int main() {
  unsigned *in, *out;
  if (hipMallocManaged(&in, 256) != hipSuccess || hipMallocManaged(&out, 256) != hipSuccess) return 2;
  for (unsigned lane = 0; lane < 64; ++lane) in[lane] = 16 * lane;
  climb_all<<<1, 64>>>(out, in);
  if (hipDeviceSynchronize() != hipSuccess) return 2;
  int wrong = 0;
  for (unsigned lane = 0; lane < 64; ++lane) wrong += out[lane] != climb(in[lane], lane);
  std::printf("%d lanes are wrong\n", wrong);
  return wrong != 0;
}
