// Sorts 256 keys in place, in shared memory.
#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Keys { int keys[]; };
shared int tile[256];

void main() {
  uint lane = gl_LocalInvocationID.x;
  tile[lane] = keys[lane];
  tile[lane + 128u] = keys[lane + 128u];
  for (uint run = 2u; run <= 256u; run *= 2u) {
    for (uint gap = run / 2u; gap != 0u; gap /= 2u) {
      barrier();
      uint low = 2u * lane - lane % gap;
      int a = tile[low], b = tile[low + gap];
      if ((a > b) == ((low & run) == 0u)) {
        tile[low] = b;
        tile[low + gap] = a;
      }
    }
  }
  barrier();
  keys[lane] = tile[lane];
  keys[lane + 128u] = tile[lane + 128u];
}
