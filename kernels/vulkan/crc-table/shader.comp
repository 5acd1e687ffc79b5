// The CRC-32 of each lane's four words, four bits at a time through a constant table.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint checksums[]; };
layout(binding = 1) readonly buffer In { uvec4 messages[]; };
const uint table[16] = uint[](
    0x00000000u, 0x1db71064u, 0x3b6e20c8u, 0x26d930acu, 0x76dc4190u, 0x6b6b51f4u, 0x4db26158u, 0x5005713cu,
    0xedb88320u, 0xf00f9344u, 0xd6d6a3e8u, 0xcb61b38cu, 0x9b64c2b0u, 0x86d3d2d4u, 0xa00ae278u, 0xbdbdf21cu);

void main() {
  uint crc = ~0u;
  for (int word = 0; word < 4; ++word) {
    crc ^= messages[gl_GlobalInvocationID.x][word];
    for (int nibble = 0; nibble < 8; ++nibble) crc = crc >> 4 ^ table[crc & 15u];
  }
  checksums[gl_GlobalInvocationID.x] = ~crc;
}
