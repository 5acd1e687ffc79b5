// A link holds the low half of the next address, so the load's result is coalesced with its own address. A second
// scalar load follows at once. The two vector loads make an ordinary clause.
#include <hip/hip_runtime.h>

using Words = unsigned __attribute__((ext_vector_type(2)));
using Constant = const __attribute__((address_space(4))) unsigned*;

__device__ unsigned load(Words address) { return *reinterpret_cast<Constant>(__builtin_bit_cast(uint64_t, address)); }

__global__ void chase(unsigned* out, unsigned high, unsigned low, const unsigned* bias, const unsigned* a,
                      const unsigned* b) {
  Words address = {low, high & 0xffff};
  address.x = load(address);
  const unsigned offset = *bias;
  out[threadIdx.x] = a[threadIdx.x ^ 1] * b[threadIdx.x ^ 1] + (load(address) + offset);
}
