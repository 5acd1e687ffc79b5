// not(xor) and xor(not), in 32 and 64 bits, with a uniform source and with two divergent ones.
#include <hip/hip_runtime.h>

__global__ void mix(unsigned* narrow, uint64_t* wide, const uint64_t* in, uint64_t key, unsigned salt) {
  const unsigned lane = threadIdx.x;
  const uint64_t value = in[lane];
  const unsigned low = value;
  narrow[lane] = ~(low ^ salt) * (~lane ^ low);
  wide[lane] = ~(value ^ key);
}
