// CRC-32, Adler-32 and 64-bit FNV-1a of strings of different lengths, with the CRC table built in LDS.
#include <hip/hip_runtime.h>

constexpr unsigned kCrcPolynomial = 0xedb88320;
constexpr unsigned kAdlerModulus = 65521;
constexpr unsigned long long kFnvBasis = 0xcbf29ce484222325;
constexpr unsigned long long kFnvPrime = 0x100000001b3;

__global__ void hash_strings(unsigned* crcs, unsigned* adlers, unsigned long long* fnvs,
                             const unsigned char* bytes, const unsigned* starts, unsigned n) {
  __shared__ unsigned crc_table[256];
  for (unsigned entry = threadIdx.x; entry < 256; entry += blockDim.x) {
    unsigned remainder = entry;
    for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1 ? kCrcPolynomial : 0);
    crc_table[entry] = remainder;
  }
  __syncthreads();

  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned crc = ~0u;
  unsigned sum = 1;
  unsigned sum_of_sums = 0;
  unsigned long long fnv = kFnvBasis;
  for (unsigned position = starts[i]; position < starts[i + 1]; ++position) {
    const unsigned char byte = bytes[position];
    crc = crc_table[(crc ^ byte) & 0xff] ^ crc >> 8;
    sum = (sum + byte) % kAdlerModulus;
    sum_of_sums = (sum_of_sums + sum) % kAdlerModulus;
    fnv = (fnv ^ byte) * kFnvPrime;
  }
  crcs[i] = ~crc;
  adlers[i] = sum_of_sums << 16 | sum;
  fnvs[i] = fnv;
}
