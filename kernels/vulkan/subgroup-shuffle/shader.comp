// Shuffles and quad swaps that stay within eight lanes.
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Out { uvec4 results[]; };
layout(binding = 1) readonly buffer In { uint values[]; };

void main() {
  uint lane = gl_SubgroupInvocationID, i = gl_SubgroupID * gl_SubgroupSize + lane;
  uint value = values[i], sum = value;
  for (uint mask = 1u; mask < 8u; mask *= 2u) sum += subgroupShuffleXor(sum, mask);
  uint below = subgroupShuffleUp(value, 2u);
  results[i] = uvec4(sum, subgroupShuffle(value, lane & ~7u | value & 7u), lane % 8u >= 2u ? below : 0u,
                     subgroupQuadSwapDiagonal(value) - subgroupQuadBroadcast(value, 1u));
}
