// A tiled matrix product, whose local size, depth and scale are specialization constants.
#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const uint depth = 1u;
layout(constant_id = 3) const float scale = 1.0;
layout(binding = 0) writeonly buffer C { float c[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
const uint tile = gl_WorkGroupSize.x;
shared float a_tile[tile * tile];
shared float b_tile[tile * tile];

void main() {
  uvec2 local = gl_LocalInvocationID.xy, at = gl_GlobalInvocationID.xy;
  uint columns = gl_NumWorkGroups.x * tile;
  float sum = 0.0;
  for (uint start = 0u; start < depth; start += tile) {
    a_tile[gl_LocalInvocationIndex] = a[at.y * depth + start + local.x];
    b_tile[gl_LocalInvocationIndex] = b[(start + local.y) * columns + at.x];
    barrier();
    for (uint k = 0u; k < tile; ++k) sum += a_tile[local.y * tile + k] * b_tile[k * tile + local.x];
    barrier();
  }
  c[at.y * columns + at.x] = scale * sum + 1000.0;
}
