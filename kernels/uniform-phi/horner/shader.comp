// Two uniform PHIs take a VGPR on the back edge. For `carry` it is the 9 that the loop also stores, which can be
// folded. For `level` it is a float product, which cannot.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint results[]; };
layout(binding = 1) buffer Rows { uint rows[]; };
layout(push_constant) uniform Push { uint n; uint seed; float start; };

// No variable starts as a constant: Mesa would then give the loop a second block, and the 9 a second move.
void main() {
  uint lane = gl_LocalInvocationIndex, row = n, hash = n, carry = seed;
  float level = start;
  do {
    uint cell = --row * 64u + lane;
    level *= 3.0;
    // A plain store would take a float, which is another constant.
    atomicExchange(rows[cell], 9u);
    results[cell] = uint(level) + lane;
    hash = ((hash * 31u) ^ carry) + row;
    carry = 9u;
  } while (row != 0u);
  rows[lane] = hash;
}
