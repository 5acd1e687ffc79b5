// Packs each workgroup's multiples of three to the front, in order, by ballots.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Out { uint kept[]; };
layout(binding = 1) writeonly buffer Counts { uint counts[]; };
layout(binding = 2) readonly buffer In { uint values[]; };
shared uint found[128];

void main() {
  uint start = gl_WorkGroupID.x * 128u;
  uint value = values[start + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID];
  bool is_kept = value % 3u == 0u;
  uvec4 ballot = subgroupBallot(is_kept);
  if (subgroupElect()) found[gl_SubgroupID] = subgroupBallotBitCount(ballot);
  barrier();
  uint place = subgroupBallotExclusiveBitCount(ballot), total = 0u;
  for (uint other = 0u; other < gl_NumSubgroups; ++other) {
    if (other < gl_SubgroupID) place += found[other];
    total += found[other];
  }
  if (is_kept) kept[start + place] = value;
  if (gl_LocalInvocationIndex == 0u) counts[gl_WorkGroupID.x] = total;
}
