// Every lane votes, and only some store. The xor's high half may sink to the store; the vote's compare may not.
#include <hip/hip_runtime.h>

__global__ void vote(uint64_t* out, unsigned* any, const uint64_t* in, uint64_t key) {
  const uint64_t mixed = in[threadIdx.x] ^ key;
  const unsigned low = mixed;
  const bool has_large = __any(low > 5000);
  if (low < 1000) {
    out[threadIdx.x] = mixed;
    any[threadIdx.x] = has_large ? 2 : 1;
  }
}
