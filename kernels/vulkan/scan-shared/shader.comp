// Prefix sums by doubling, in workgroups of a wave and a half.
#version 450
layout(local_size_x = 96) in;
layout(binding = 0) writeonly buffer Out { uint sums[]; };
layout(binding = 1) readonly buffer In { uint values[]; };
shared uint rows[2][96];

void main() {
  uint lane = gl_LocalInvocationIndex, row = 0u;
  rows[row][lane] = values[gl_GlobalInvocationID.x];
  for (uint reach = 1u; reach < 96u; reach *= 2u, row ^= 1u) {
    barrier();
    uint sum = rows[row][lane];
    if (lane >= reach) sum += rows[row][lane - reach];
    rows[row ^ 1u][lane] = sum;
  }
  sums[gl_GlobalInvocationID.x] = rows[row][lane];
}
