// Reads, writes and counts through pointers that lead to LDS, private or global memory, by lane.
#include <hip/hip_runtime.h>

constexpr unsigned kBlockSize = 70;
constexpr unsigned kRowSize = 3;

__device__ __attribute__((noinline)) void accumulate(unsigned* target, const unsigned* source) {
  for (unsigned i = 0; i < kRowSize; ++i) target[i] += 3 * source[kRowSize - 1 - i];
  reinterpret_cast<unsigned char*>(target)[5] = source[0] >> 24;
}

__global__ void route_rows(unsigned* out, unsigned* global_rows, const unsigned char* routes,
                           unsigned* global_tally) {
  __shared__ unsigned shared_rows[kBlockSize][kRowSize];
  __shared__ unsigned shared_tally;
  unsigned private_row[kRowSize];
  const unsigned self = threadIdx.x;
  unsigned* global_row = global_rows + self * kRowSize;
  for (unsigned i = 0; i < kRowSize; ++i) {
    shared_rows[self][i] = ~global_row[i];
    private_row[i] = global_row[i] >> 3;
  }
  if (self == 0) shared_tally = 0;
  __syncthreads();

  unsigned* rows[] = {global_row, shared_rows[self], private_row};
  const unsigned route = routes[self];
  accumulate(rows[route % 3], rows[route / 3]);
  atomicAdd(route % 2 == 0 ? &shared_tally : global_tally, route);
  __syncthreads();

  const unsigned* neighbour = shared_rows[(self + 1) % kBlockSize];
  for (unsigned i = 0; i < kRowSize; ++i)
    out[self * kRowSize + i] = (neighbour[i] ^ private_row[i]) + shared_tally;
}
