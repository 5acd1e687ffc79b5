// Finds each lane's pattern in a text, with '?' as a wildcard: nested loops with early exits.
#include <hip/hip_runtime.h>

__device__ int find(const char* text, int text_size, const char* pattern, int pattern_size) {
  for (int start = 0; start + pattern_size <= text_size; ++start) {
    int matched = 0;
    for (; matched < pattern_size; ++matched) {
      if (pattern[matched] == '?') continue;
      if (pattern[matched] != text[start + matched]) break;
    }
    if (matched == pattern_size) return start;
  }
  return -1;
}

__global__ void search(int* positions, const char* text, const char* patterns, const int* pattern_starts,
                       int text_size, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int start = pattern_starts[i];
  positions[i] = find(text, text_size, patterns + start, pattern_starts[i + 1] - start);
}
