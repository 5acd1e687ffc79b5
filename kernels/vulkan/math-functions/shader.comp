// Functions that Vulkan only asks to be near. The tolerance is its bound for a sine.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { float results[][6]; };
layout(binding = 1) readonly buffer In { float values[]; };

void main() {
  float x = values[gl_GlobalInvocationID.x], size = abs(x) + 1.0;
  results[gl_GlobalInvocationID.x] = float[](sin(x) + 2.0 * cos(x), exp(x), log(size), sqrt(size),
                                             x / size + inversesqrt(size), length(vec3(x, size, 1.0)));
}
