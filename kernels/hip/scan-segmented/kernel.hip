// Segmented prefix sum of 64-bit values in each 32 lanes, and the XOR of each 16 lanes, with shuffles.
#include <hip/hip_runtime.h>

// As far as a shuffle reaches on RDNA.
constexpr int kSpan = 32;
constexpr int kGroupSize = 16;

__global__ void segmented_scan(unsigned long long* sums, unsigned long long* group_parity,
                               const unsigned long long* in, const unsigned char* heads, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % kSpan;
  unsigned long long sum = i < n ? in[i] : 0;
  int reached_head = i < n ? heads[i] : 1;

  unsigned long long parity = sum;
  for (int mask = 1; mask < kGroupSize; mask *= 2) parity ^= __shfl_xor(parity, mask, kGroupSize);

  for (int distance = 1; distance < kSpan; distance *= 2) {
    const unsigned long long earlier_sum = __shfl_up(sum, distance, kSpan);
    const int earlier_head = __shfl_up(reached_head, distance, kSpan);
    if (lane >= distance && !reached_head) {
      sum += earlier_sum;
      reached_head = earlier_head;
    }
  }
  if (i >= n) return;
  sums[i] = sum;
  if (lane % kGroupSize == 0) group_parity[i / kGroupSize] = parity;
}
