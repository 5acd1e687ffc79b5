// Sums values by key with one atomic for each key in a subgroup: reductions and votes under a partial mask.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Sums { uint sums[8]; };
layout(binding = 1) buffer Flags { uint flags[8]; };
layout(binding = 2) readonly buffer In { uint values[]; };

void main() {
  uint value = values[gl_GlobalInvocationID.x], key = value % 8u;
  // All lanes stay in the loop: Vulkan does not say which lanes are together on their way out of one.
  for (bool is_waiting = true; subgroupAny(is_waiting);) {
    if (is_waiting && key == subgroupBroadcastFirst(key)) {
      uint sum = subgroupAdd(value);
      uint seen = (subgroupAny(value < 20u) ? 1u : 0u) | (subgroupAll(value < 980u) ? 0u : 2u);
      if (subgroupElect()) {
        atomicAdd(sums[key], sum);
        atomicOr(flags[key], seen);
      }
      is_waiting = false;
    }
  }
}
