// Buffers in three sets, and an array of them that each workgroup picks from.
#version 450
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) readonly buffer Source { uint values[]; } sources[3];
layout(set = 1, binding = 3) uniform Step { uint stride; };
layout(set = 2, binding = 7) writeonly buffer Out { uint results[]; };

void main() {
  uint group = gl_WorkGroupID.x;
  uint count = sources[group].values.length();
  results[gl_GlobalInvocationID.x] = sources[group].values[gl_LocalInvocationID.x * stride % count] + count;
}
