// Stable radix sort of each block's 16-bit keys, four bits a pass, ranking equal digits with ballots.
#include <hip/hip_runtime.h>

constexpr unsigned kBlockSize = 192;
constexpr unsigned kMostWaves = kBlockSize / 32;
constexpr unsigned kDigitBits = 4;
constexpr unsigned kDigits = 1 << kDigitBits;

__device__ unsigned long long lanes_with_same(unsigned digit) {
  unsigned long long peers = __ballot(true);
  for (unsigned bit = 0; bit < kDigitBits; ++bit) {
    const bool is_set = digit >> bit & 1;
    const unsigned long long set_lanes = __ballot(is_set);
    peers &= is_set ? set_lanes : ~set_lanes;
  }
  return peers;
}

__global__ void radix_sort(unsigned short* keys, unsigned char* origins) {
  __shared__ unsigned counts[kDigits * kMostWaves];
  __shared__ unsigned short sorted_keys[kBlockSize];
  __shared__ unsigned char sorted_origins[kBlockSize];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned waves = kBlockSize / warpSize;
  const unsigned lane = threadIdx.x % warpSize;
  unsigned short key = keys[i];
  unsigned char origin = threadIdx.x;

  for (unsigned shift = 0; shift < 16; shift += kDigitBits) {
    if (threadIdx.x < kDigits * waves) counts[threadIdx.x] = 0;
    __syncthreads();
    const unsigned digit = (key >> shift) % kDigits;
    const unsigned bucket = digit * waves + threadIdx.x / warpSize;
    const unsigned long long peers = lanes_with_same(digit);
    unsigned rank = __popcll(peers & ((1ull << lane) - 1));
    if (rank == 0) counts[bucket] = __popcll(peers);
    __syncthreads();
    for (unsigned earlier = 0; earlier < bucket; ++earlier) rank += counts[earlier];
    sorted_keys[rank] = key;
    sorted_origins[rank] = origin;
    __syncthreads();
    key = sorted_keys[threadIdx.x];
    origin = sorted_origins[threadIdx.x];
  }
  keys[i] = key;
  origins[i] = origin;
}
