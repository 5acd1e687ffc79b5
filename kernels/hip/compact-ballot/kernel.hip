// Packs each block's negative values in order, with ballots and votes; the last wave of a block is partial.
#include <hip/hip_runtime.h>

constexpr unsigned kWaveSize = 64;
constexpr unsigned kWaves = 3;

__global__ void keep_negative(int* out, unsigned* counts, unsigned char* votes, const int* in, unsigned n) {
  __shared__ unsigned wave_counts[kWaves];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned lane = threadIdx.x % kWaveSize;
  const unsigned wave = threadIdx.x / kWaveSize;
  const int value = i < n ? in[i] : 0;
  const bool keep = value < 0;
  const unsigned long long kept = __ballot(keep);
  const bool any_kept = __any(keep);
  const bool all_kept = __all(keep);
  if (lane == 0) {
    wave_counts[wave] = __popcll(kept);
    votes[blockIdx.x * kWaves + wave] = any_kept + all_kept;
  }
  __syncthreads();

  unsigned position = __popcll(kept & ((1ull << lane) - 1));
  for (unsigned earlier = 0; earlier < wave; ++earlier) position += wave_counts[earlier];
  if (keep) out[blockIdx.x * blockDim.x + position] = value;
  if (threadIdx.x == blockDim.x - 1) counts[blockIdx.x] = position + keep;
}
