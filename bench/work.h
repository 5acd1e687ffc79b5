// What one work-item of each benchmark computes. The kernels and the native baseline share it.
#ifndef MEMORY
#define MEMORY
#endif
#ifdef __HIP__
#define WORK static inline __device__
#else
#define WORK static inline
#endif

// Integer arithmetic: four independent chains, no memory traffic.
WORK unsigned alu(unsigned id, unsigned rounds) {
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
WORK float stream(MEMORY const float* x, MEMORY const float* y, unsigned id, unsigned n, unsigned rounds) {
  float sum = 0;
  for (unsigned r = 0; r < rounds; ++r) {
    unsigned i = (id + r * 64) & (n - 1);
    sum = __builtin_fmaf(x[i], y[i], sum);
  }
  return sum;
}

// Lanes leave the inner loop at different times.
WORK unsigned diverge(unsigned id, unsigned rounds) {
  unsigned steps = 0;
  for (unsigned r = 0; r < rounds; ++r)
    for (unsigned v = (id * 31 + r) % 4096 + 1; v != 1; ++steps) v = v & 1 ? 3 * v + 1 : v >> 1;
  return steps;
}

WORK float smooth(float own, float north, float south, float west, float east) {
  return 0.125f * (north + south + west + east) + 0.5f * own + 0.001f;
}

WORK unsigned bucket(unsigned value, unsigned round) { return (value + round) * 0x9e3779b1u >> 16; }

// Each load is at an address of its own.
WORK unsigned scattered_sum(MEMORY const unsigned* table, unsigned id, unsigned n, unsigned rounds) {
  unsigned sum = 0;
  for (unsigned r = 0; r < rounds; ++r) sum += table[(id + r * 4099) * 0x9e3779b1u >> 8 & (n - 1)];
  return sum;
}

// A private array that is too large for registers, with another index in each lane.
WORK unsigned shuffle(unsigned seed, unsigned rounds) {
  unsigned cards[128];
  for (unsigned i = 0; i < 128; ++i) cards[i] = i;
  unsigned sum = 0;
  for (unsigned r = 0; r < rounds; ++r) {
    seed = seed * 1664525u + 1013904223u;
    const unsigned picked = cards[seed >> 25];
    cards[seed >> 25] = cards[r % 128];
    cards[r % 128] = picked;
    sum = sum * 31 + picked;
  }
  return sum;
}

#ifndef __OPENCL_C_VERSION__
WORK double series(double x, unsigned rounds) {
  double sum = 0;
  for (unsigned r = 1; r <= rounds; ++r) sum += sin(x * r) * exp(-x / r) + log(x + r);
  return sum;
}

// One step of a bitonic sort.
WORK void order_pair(unsigned* keys, unsigned t, unsigned size, unsigned step) {
  const unsigned low = 2 * t - (t & (step - 1));
  const unsigned a = keys[low], b = keys[low + step];
  const int swaps = (a > b) == ((low & size) == 0);
  keys[low] = swaps ? b : a;
  keys[low + step] = swaps ? a : b;
}

WORK float potential(const float* places, unsigned id, unsigned n) {
  float sum = 0;
  for (unsigned other = 0; other < n; ++other) {
    const float dx = places[2 * other] - places[2 * id], dy = places[2 * other + 1] - places[2 * id + 1];
    sum += 1 / sqrtf(dx * dx + dy * dy + 0.01f);
  }
  return sum;
}

WORK float convolve(const float* signal, unsigned id, unsigned n, unsigned taps) {
  float sum = 0;
  for (unsigned tap = 0; tap < taps && id + tap < n; ++tap) sum += signal[id + tap] * signal[tap];
  return sum;
}
#endif
