// Each lane interprets its own 16 instructions: a switch, `continue`, and returns from inside a loop.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint results[]; };
layout(binding = 1) readonly buffer In { uint programs[][16]; };

uint interpret(uint lane) {
  uint stack[4] = uint[](lane, 1u, 2u, 3u);
  uint top = 0u;
  for (uint at = 0u; at < 16u; ++at) {
    uint operand = programs[lane][at] >> 3;
    switch (programs[lane][at] & 7u) {
      case 0u: top = (top + 1u) % 4u;  // Falls through.
      case 1u: stack[top] += operand; break;
      case 2u: stack[top] *= operand | 1u; break;
      case 3u:
        if (operand % 2u == 0u) continue;
        ++at;
        break;
      case 4u:
        if (stack[top] % 4u == 0u) return ~stack[top];
        break;
      default: stack[top] ^= stack[operand % 4u] >> 1; break;
    }
    stack[0] += at;
  }
  return stack[0] ^ stack[1] ^ stack[2] ^ stack[3];
}

void main() { results[gl_GlobalInvocationID.x] = interpret(gl_GlobalInvocationID.x); }
