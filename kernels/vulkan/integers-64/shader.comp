// 64-bit products, shifts and division. There is padding between its two push constants.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint64_t results[][3]; };
layout(binding = 1) readonly buffer In { u64vec2 pairs[]; };
layout(push_constant) uniform Push { uint rounds; uint64_t multiplier; };

void main() {
  u64vec2 pair = pairs[gl_GlobalInvocationID.x];
  uint64_t hash = pair.x;
  for (uint i = 0u; i < rounds; ++i) hash = (hash ^ hash >> (pair.y & 63ul)) * multiplier + i;
  results[gl_GlobalInvocationID.x] = uint64_t[](hash, hash / pair.y, uint64_t(int64_t(hash) >> (pair.x & 63ul)));
}
