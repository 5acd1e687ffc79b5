// A pair of uniform words reaches two PHIs in VGPRs. On the path taken the whole pair is read, and on the other
// path its high word alone.
#include <hip/hip_runtime.h>

using Pair = unsigned __attribute__((ext_vector_type(2)));

__global__ void pairs(Pair* cells, Pair* notes, unsigned a, unsigned b, unsigned c) {
  const Pair old = cells[threadIdx.x];
  const unsigned sum = b + c;
  Pair fresh = {sum, a};
  Pair other = old;
  if (b < 8) {
    // Each pause keeps its branch from becoming a select.
    __builtin_amdgcn_s_sleep(1);
    other = fresh;
    fresh = Pair{a, old.x};
    if (sum < 4) {
      __builtin_amdgcn_s_sleep(1);
      fresh = other = Pair{sum, sum};
    }
  }
  notes[threadIdx.x] = Pair{other.x, sum};
  cells[threadIdx.x] = fresh;
}
