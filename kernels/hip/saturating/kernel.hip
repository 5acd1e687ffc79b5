// Saturating arithmetic on four bytes of pixels and two 16-bit samples a lane.
#include <hip/hip_runtime.h>

__device__ int clamp_to(int value, int low, int high) { return min(max(value, low), high); }

template <typename Operation>
__device__ uchar4 each_channel(uchar4 a, uchar4 b, Operation operation) {
  return make_uchar4(operation(a.x, b.x), operation(a.y, b.y), operation(a.z, b.z), operation(a.w, b.w));
}

template <typename Operation>
__device__ short2 each_sample(short2 a, short2 b, Operation operation) {
  return make_short2(clamp_to(operation(a.x, b.x), INT16_MIN, INT16_MAX),
                     clamp_to(operation(a.y, b.y), INT16_MIN, INT16_MAX));
}

__global__ void saturate_media(uchar4* brighter, uchar4* darker, uchar4* blended, short2* mixed,
                               short2* amplified, const uchar4* a, const uchar4* b, const short2* left,
                               const short2* right, unsigned char opacity, short gain, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  brighter[i] = each_channel(a[i], b[i], [](int x, int y) { return min(x + y, 255); });
  darker[i] = each_channel(a[i], b[i], [](int x, int y) { return max(x - y, 0); });
  blended[i] =
      each_channel(a[i], b[i], [=](int x, int y) { return (x * opacity + y * (255 - opacity) + 127) / 255; });
  mixed[i] = each_sample(left[i], right[i], [](int x, int y) { return x + y; });
  amplified[i] = each_sample(left[i], right[i], [=](int x, int y) { return (x * gain >> 8) - y; });
}
