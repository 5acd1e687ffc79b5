// A link holds the low half of the next address, so the load's result is coalesced with its own address. A second
// scalar load follows at once. The two vector loads make an ordinary clause.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) restrict readonly buffer Word { uint value; };
layout(binding = 0) writeonly buffer Out { uint results[]; };
layout(binding = 1) readonly buffer A { uint a[]; };
layout(binding = 2) readonly buffer B { uint b[]; };
layout(push_constant) uniform Push { uint high; uint low; Word bias; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  uvec2 address = uvec2(low, high & 0xffffu);
  address.x = Word(address).value;
  uint offset = bias.value;
  results[lane] = a[lane ^ 1u] * b[lane ^ 1u] + (Word(address).value + offset);
}
