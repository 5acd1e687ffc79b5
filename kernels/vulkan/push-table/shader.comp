// Push constants too many for registers: a matrix with padded columns, and an array at a divergent index.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { float results[][3]; };
layout(binding = 1) readonly buffer In { float points[][3]; };
layout(push_constant) uniform Push { mat3 transform; int offsets[8]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec3 moved = transform * vec3(points[i][0], points[i][1], points[i][2]) + float(offsets[i % 8u]);
  results[i] = float[](moved.x, moved.y, moved.z);
}
