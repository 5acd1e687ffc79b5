// Median of a window whose width differs by lane, by insertion sort in a private array.
#include <hip/hip_runtime.h>

constexpr int kMaxRadius = 20;

__global__ void median_filter(short* out, const short* in, const unsigned char* radii, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int radius = min(static_cast<int>(radii[i]), kMaxRadius);
  short window[2 * kMaxRadius + 1];
  int size = 0;
  for (int source = max(i - radius, 0); source <= min(i + radius, n - 1); ++source) {
    const short value = in[source];
    int slot = size++;
    for (; slot > 0 && window[slot - 1] > value; --slot) window[slot] = window[slot - 1];
    window[slot] = value;
  }
  out[i] = window[size / 2];
}
