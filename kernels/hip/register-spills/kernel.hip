// Mixes more state and round keys than the vector and scalar registers hold, in a divergent loop.
#include <hip/hip_runtime.h>

constexpr int kWords = 144;

__global__ void __launch_bounds__(1024)
    mix_state(unsigned* __restrict__ out, const unsigned* __restrict__ seeds,
              const unsigned* __restrict__ keys, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned seed = seeds[i];
  unsigned state[kWords];
#pragma unroll
  for (int word = 0; word < kWords; ++word) state[word] = seed * (2 * word + 1);

#pragma nounroll
  for (unsigned round = 0; round < seed % 4; ++round) {
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      state[word] += __builtin_rotateleft32(state[(word + 37) % kWords], 7) ^ keys[word];
    }
  }

  unsigned digest = 0;
#pragma unroll
  for (int word = 0; word < kWords; ++word) digest = digest * 33 ^ state[word];
  out[i] = digest;
}
