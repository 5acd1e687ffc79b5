// GLSL's integer built-ins, and division, on pairs of words.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint results[][10]; };
layout(binding = 1) readonly buffer In { uvec2 pairs[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  uint a = pairs[i].x, b = pairs[i].y;
  uint high, low, carry;
  umulExtended(a, b, high, low);
  uint sum = uaddCarry(a, b, carry);
  int offset = int(b & 15u), width = int(a & 15u) + 1;
  results[i] = uint[](high, low, sum + carry, a / b, a % b, uint(int(a) / int(b >> 1 | 1u)),
                      uint(bitCount(a) + 64 * findMSB(b) + 4096 * findLSB(b)), bitfieldReverse(a),
                      uint(bitfieldExtract(int(a), offset, width)), bitfieldInsert(a, b, offset, width));
}
