// Horner's rule in double precision. `precise` fixes each rounding.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { dvec2 results[]; };
layout(binding = 1) readonly buffer In { double values[]; };

void main() {
  double x = values[gl_GlobalInvocationID.x];
  precise double sum = 1.0lf;
  for (int k = 2; k < 7; ++k) sum = sum * x + double(k);
  results[gl_GlobalInvocationID.x] = dvec2(sum, floor(x) + double(int(x)) + 0.5lf);
}
