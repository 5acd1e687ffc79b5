// A pair of uniform words reaches two PHIs in VGPRs. On the path taken the whole pair is read, and on the other
// path its high word alone. Mesa splits a PHI of vectors, so the pairs are 64-bit integers.
#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Cells { uint64_t cells[]; };
layout(binding = 1) writeonly buffer Notes { uint64_t notes[]; };
layout(push_constant) uniform Push { uint a; uint b; uint c; };

uint64_t pair(uint low, uint high) { return packUint2x32(uvec2(low, high)); }

void main() {
  uint lane = gl_LocalInvocationIndex, sum = b + c;
  uint64_t old = cells[lane], fresh = pair(sum, a), other = old;
  if (b < 8u) {
    // Each barrier keeps its branch from becoming a select.
    memoryBarrierBuffer();
    other = fresh;
    fresh = pair(a, uint(old));
    if (sum < 4u) {
      memoryBarrierBuffer();
      fresh = other = pair(sum, sum);
    }
  }
  notes[lane] = pair(uint(other), sum);
  cells[lane] = fresh;
}
