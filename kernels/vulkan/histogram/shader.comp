// Atomics in shared memory and in buffers, among them a compare-and-swap loop.
#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Bins { uint bins[32]; };
layout(binding = 1) coherent buffer Extremes { int least, greatest, parity, product; };
layout(binding = 2) readonly buffer In { int values[]; };
shared uint counts[32];

void main() {
  uint lane = gl_LocalInvocationIndex;
  if (lane < 32u) counts[lane] = 0u;
  barrier();
  int value = values[gl_GlobalInvocationID.x];
  atomicAdd(counts[value & 31], 1u);
  atomicMin(least, value);
  atomicMax(greatest, value);
  atomicXor(parity, value);
  barrier();
  if (lane < 32u) atomicAdd(bins[lane], counts[lane]);
  if (lane % 32u != 0u) return;
  int seen = 0, guess;
  do {
    guess = seen;
    seen = atomicCompSwap(product, guess, guess * (value | 1));
  } while (seen != guess);
}
