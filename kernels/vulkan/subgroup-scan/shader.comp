// A workgroup's prefix sums and running maxima, built from those of its subgroups.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Out { ivec2 results[]; };
layout(binding = 1) readonly buffer In { int values[]; };
shared ivec2 totals[128];

void main() {
  uint i = gl_WorkGroupID.x * 128u + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
  int value = values[i];
  ivec2 total = ivec2(subgroupAdd(value), subgroupMax(value));
  ivec2 result = ivec2(subgroupExclusiveAdd(value), subgroupInclusiveMax(value));
  if (subgroupElect()) totals[gl_SubgroupID] = total;
  barrier();
  for (uint earlier = 0u; earlier < gl_SubgroupID; ++earlier)
    result = ivec2(result.x + totals[earlier].x, max(result.y, totals[earlier].y));
  results[i] = result;
}
