// Loads, arithmetic and stores of 8 and 16 bits.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer OutBytes { uint8_t out_bytes[]; };
layout(binding = 1) writeonly buffer OutHalves { f16vec2 out_halves[]; };
layout(binding = 2) readonly buffer Bytes { uint8_t bytes[]; };
layout(binding = 3) readonly buffer Shorts { int16_t shorts[]; };
layout(binding = 4) readonly buffer Halves { f16vec2 halves[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  out_bytes[i] = bytes[i] * bytes[63u - i] + uint8_t(max(shorts[i], shorts[i ^ 1u]) >> 5);
  out_halves[i] = halves[i] * halves[i].yx + f16vec2(20.0hf, 30.0hf);
}
