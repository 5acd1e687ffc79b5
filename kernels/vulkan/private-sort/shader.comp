// Each lane sorts its own array by insertion. The array is too large for registers, so it lies in scratch.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uvec2 results[]; };
layout(binding = 1) readonly buffer In { uint seeds[]; };

void main() {
  uint state = seeds[gl_GlobalInvocationID.x];
  uint count = 40u + state % 41u;
  uint sorted[80];
  for (uint i = 0u; i < count; ++i) {
    state = state * 1664525u + 1013904223u;
    uint at = i;
    for (; at != 0u && sorted[at - 1u] > state; --at) sorted[at] = sorted[at - 1u];
    sorted[at] = state;
  }
  uint weighted = 0u;
  for (uint i = 0u; i < count; ++i) weighted += i * sorted[i];
  results[gl_GlobalInvocationID.x] = uvec2(sorted[count / 2u], weighted);
}
