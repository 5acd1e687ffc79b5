// Every lane votes, and only some store. The xor's high half may sink to the store; the vote's compare may not.
#version 450
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint64_t results[]; };
layout(binding = 1) writeonly buffer Any { uint answers[]; };
layout(binding = 2) readonly buffer In { uint64_t values[]; };
layout(push_constant) uniform Push { uint64_t key; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  uint64_t mixed = values[lane] ^ key;
  uint low = uint(mixed);
  bool has_large = subgroupAny(low > 5000u);
  if (low < 1000u) {
    results[lane] = mixed;
    answers[lane] = has_large ? 2u : 1u;
  }
}
