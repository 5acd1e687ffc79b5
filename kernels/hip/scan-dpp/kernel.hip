// Scans, reduces and permutes each wave with the DPP, swizzle and readlane builtins.
#include <hip/hip_runtime.h>

constexpr unsigned kWaveSize = 64;
constexpr int kSwapNeighbours = 0xb1;
constexpr int kSwapPairs = 0x4e;
constexpr int kRowShiftRight = 0x110;
constexpr int kWaveShiftRight = 0x138;
constexpr int kRowMirror = 0x140;
constexpr int kRowBroadcast15 = 0x142;
constexpr int kRowBroadcast31 = 0x143;
constexpr int kSwizzleSwapRows = 0x401f;

// A lane that has no source, or whose row is masked off, gets 0.
template <int Control, int RowMask = 0xf>
__device__ unsigned dpp(unsigned value) {
  return __builtin_amdgcn_update_dpp(0, static_cast<int>(value), Control, RowMask, 0xf, false);
}

__device__ unsigned inclusive_scan(unsigned value) {
  value += dpp<kRowShiftRight + 1>(value);
  value += dpp<kRowShiftRight + 2>(value);
  value += dpp<kRowShiftRight + 4>(value);
  value += dpp<kRowShiftRight + 8>(value);
  value += dpp<kRowBroadcast15, 0xa>(value);
  value += dpp<kRowBroadcast31, 0xc>(value);
  return value;
}

__global__ void wave_scan(unsigned* prefixes, unsigned* totals, unsigned* quad_maxima, unsigned* mirrored,
                          const unsigned* in, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = i < n ? in[i] : 0;
  const unsigned inclusive = inclusive_scan(value);
  const unsigned exclusive = dpp<kWaveShiftRight>(inclusive);
  const unsigned total = __builtin_amdgcn_readlane(inclusive, kWaveSize - 1);
  const unsigned pair_maximum = max(value, dpp<kSwapNeighbours>(value));
  const unsigned quad_maximum = max(pair_maximum, dpp<kSwapPairs>(pair_maximum));
  const unsigned opposite = __builtin_amdgcn_ds_swizzle(dpp<kRowMirror>(value), kSwizzleSwapRows);
  if (i >= n) return;
  prefixes[i] = exclusive;
  quad_maxima[i] = quad_maximum;
  mirrored[i] = opposite;
  if (i % kWaveSize == 0) totals[i / kWaveSize] = total;
}
