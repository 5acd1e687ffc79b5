// A filter whose taps are in a uniform buffer, read at uniform and at divergent indices.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { float results[]; };
layout(binding = 1) readonly buffer In { float samples[]; };
layout(std140, binding = 2) uniform Taps { vec4 weights[2]; float biases[4]; };

void main() {
  int i = int(gl_GlobalInvocationID.x);
  float sum = 1000.0 + biases[i % 4];
  for (int tap = 0; tap < 8; ++tap)
    sum += weights[tap / 4][tap % 4] * samples[clamp(i + tap - 3, 0, samples.length() - 1)];
  results[i] = sum;
}
