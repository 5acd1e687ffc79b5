// Many 16-bit values that live across a divergent loop, so that they share registers two by two.
#include <hip/hip_runtime.h>

constexpr int kCount = 5;

__global__ void mix_halves(unsigned short* shorts_out, _Float16* halves_out, const unsigned short* shorts,
                           const _Float16* halves) {
  const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * kCount;
  unsigned short s[kCount];
  _Float16 h[kCount];
  for (int i = 0; i < kCount; ++i) {
    s[i] = shorts[first + i];
    h[i] = halves[first + i];
  }
  for (int trips = s[0] % 4; trips > 0; --trips) {
    for (int i = 0; i < kCount; ++i) {
      const int next = (i + 1) % kCount;
      s[i] = static_cast<unsigned short>(s[i] * 31 + (s[next] >> (i + 1)));
      h[i] = static_cast<short>(s[i]) < 0 ? h[i] + h[next] : -h[next];
    }
  }
  for (int i = 0; i < kCount; ++i) {
    shorts_out[first + i] = s[i];
    halves_out[first + i] = h[i];
  }
}
