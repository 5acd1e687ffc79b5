// Steps and peak of each Collatz sequence: lanes leave the loop at different times.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uvec2 results[]; };
layout(binding = 1) readonly buffer In { uint starts[]; };

void main() {
  uint value = starts[gl_GlobalInvocationID.x], peak = value, steps = 0u;
  for (; value != 1u; ++steps) {
    value = (value & 1u) == 0u ? value / 2u : 3u * value + 1u;
    peak = max(peak, value);
  }
  results[gl_GlobalInvocationID.x] = uvec2(steps, peak);
}
