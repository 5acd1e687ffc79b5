// What one work-item of each benchmark computes. The kernels and the native baseline share it.
#ifndef MEMORY
#define MEMORY
#endif

// Integer arithmetic: four independent chains, no memory traffic.
static inline unsigned alu(unsigned id, unsigned rounds) {
  unsigned a = id, b = id * 3, c = id * 5, d = id * 7;
  for (unsigned r = 0; r < rounds; ++r) {
    a = (a ^ (a >> 13)) * 0x9e3779b1u + r;
    b = (b ^ (b << 7)) + (b >> 3) + r;
    c = (c > r * 77777u ? c - r : c * 33) ^ 0x55;
    d = ((d >> 5) | (d << 27)) + (d & 0xff0);
  }
  return a ^ b ^ c ^ d;
}

// Two coalesced loads and one fused multiply-add a step. n is a power of two.
static inline float stream(MEMORY const float* x, MEMORY const float* y, unsigned id, unsigned n,
                           unsigned rounds) {
  float sum = 0;
  for (unsigned r = 0; r < rounds; ++r) {
    unsigned i = (id + r * 64) & (n - 1);
    sum = __builtin_fmaf(x[i], y[i], sum);
  }
  return sum;
}

// Lanes leave the inner loop at different times.
static inline unsigned diverge(unsigned id, unsigned rounds) {
  unsigned steps = 0;
  for (unsigned r = 0; r < rounds; ++r)
    for (unsigned v = (id * 31 + r) % 4096 + 1; v != 1; ++steps) v = v & 1 ? 3 * v + 1 : v >> 1;
  return steps;
}
