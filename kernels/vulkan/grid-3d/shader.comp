// Every built-in id, in three dimensions.
#version 450
layout(local_size_x = 5, local_size_y = 4, local_size_z = 4) in;
layout(binding = 0) writeonly buffer Out { uint results[]; };

uint digits(uvec3 v) { return v.x | v.y << 3 | v.z << 5; }

void main() {
  uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
  results[(at.z * size.y + at.y) * size.x + at.x] = digits(gl_LocalInvocationID) | digits(gl_WorkGroupID) << 8 |
                                                    digits(gl_NumWorkGroups) << 16 | gl_LocalInvocationIndex << 24;
}
