// Buffers reached by their addresses, from a table and from a push constant.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(binding = 0) readonly buffer Rows { Words rows[2]; };
layout(push_constant) uniform Push { Words target; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  target.at[i] = rows[i % 2u].at[i / 2u] + i;
}
