// Counts the subsets of a few weights that reach a target, by recursion whose depth differs by lane.
#include <hip/hip_runtime.h>

constexpr int kWeights = 6;

__device__ unsigned count_subsets(const unsigned char* weights, int remaining, int target) {
  if (target == 0) return 1;
  if (target < 0 || remaining == 0) return 0;
  return count_subsets(weights + 1, remaining - 1, target - weights[0]) +
         count_subsets(weights + 1, remaining - 1, target);
}

__global__ void subset_sums(unsigned* counts, const unsigned char* weights, const int* targets, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) counts[i] = count_subsets(weights + i, kWeights, targets[i]);
}
