// Counts, reverses, rotates, extracts and interleaves the bits of 32-bit and 64-bit words.
#include <hip/hip_runtime.h>

constexpr unsigned kResults = 12;

__device__ unsigned spread_bits(unsigned half) {
  half = (half | half << 8) & 0x00ff00ff;
  half = (half | half << 4) & 0x0f0f0f0f;
  half = (half | half << 2) & 0x33333333;
  return (half | half << 1) & 0x55555555;
}

__global__ void bit_tricks(unsigned (*out)[kResults], const unsigned long long* in, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned long long word = in[i];
  const unsigned low = word;
  const unsigned high = word >> 32;
  const unsigned shift = i % 32;
  unsigned* result = out[i];
  result[0] = __popcll(word);
  result[1] = word == 0 ? 64 : __builtin_clzll(word);
  result[2] = __builtin_ffsll(word);
  result[3] = low == 0 ? 32 : __builtin_ctz(low);
  result[4] = __brev(low);
  result[5] = __builtin_bswap32(high);
  result[6] = __builtin_rotateleft32(low, shift);
  result[7] = static_cast<long long>(word) >> i % 64;
  result[8] = low >> shift & ((1u << i % 13) - 1);
  result[9] = static_cast<int>(high << 9) >> 21;
  result[10] = (low & 0x0ff00ff0) | (~(low ^ high) & ~0x0ff00ff0u);
  result[11] = spread_bits(low & 0xffff) | spread_bits(high & 0xffff) << 1;
}
