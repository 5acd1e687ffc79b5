// not(xor) and xor(not), in 32 and 64 bits, with a uniform source and with two divergent ones.
#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Narrow { uint narrow[]; };
layout(binding = 1) writeonly buffer Wide { uint64_t wide[]; };
layout(binding = 2) readonly buffer In { uint64_t values[]; };
layout(push_constant) uniform Push { uint64_t key; uint salt; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  uint64_t value = values[lane];
  uint low = uint(value);
  narrow[lane] = ~(low ^ salt) * (~lane ^ low);
  wide[lane] = ~(value ^ key);
}
