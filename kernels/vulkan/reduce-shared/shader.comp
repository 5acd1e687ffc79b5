// A grid-stride loop over the buffer's whole length, then a tree in shared memory.
#version 450
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Out { int sums[]; };
layout(binding = 1) readonly buffer In { int values[]; };
shared int partial[gl_WorkGroupSize.x];

void main() {
  uint lane = gl_LocalInvocationID.x;
  int sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < values.length(); i += gl_NumWorkGroups.x * gl_WorkGroupSize.x)
    sum += values[i];
  partial[lane] = sum;
  for (uint reach = gl_WorkGroupSize.x / 2u; reach != 0u; reach /= 2u) {
    barrier();
    if (lane < reach) partial[lane] += partial[lane + reach];
  }
  if (lane == 0u) sums[gl_WorkGroupID.x] = partial[0];
}
