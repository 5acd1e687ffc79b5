// Builds a 64-bit atomic product and a saturating add of one byte from compare-and-swap loops.
#include <hip/hip_runtime.h>

template <typename Word, typename Update>
__device__ void atomic_update(Word* address, Update update) {
  Word seen = __atomic_load_n(address, __ATOMIC_RELAXED);
  Word assumed;
  do {
    assumed = seen;
    seen = atomicCAS(address, assumed, update(assumed));
  } while (seen != assumed);
}

__global__ void update_slots(unsigned long long* products, unsigned* counters,
                             const unsigned long long* factors, const unsigned char* slots, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned long long factor = factors[i];
  const unsigned slot = slots[i];
  atomic_update(&products[slot], [=](unsigned long long product) { return product * factor; });

  const unsigned increment = factor >> 58;
  const unsigned shift = slot % 4 * 8;
  atomic_update(&counters[slot / 4], [=](unsigned word) {
    const unsigned counter = min((word >> shift & 0xff) + increment, 0xffu);
    return (word & ~(0xffu << shift)) | counter << shift;
  });
}
