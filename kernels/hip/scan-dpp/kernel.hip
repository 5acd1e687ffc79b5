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

#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
// On RDNA no DPP leaves its row, so a row's last lane is read by other means.
__device__ unsigned last_of_row(unsigned value, int row) { return __builtin_amdgcn_readlane(value, 16 * row + 15); }

__device__ unsigned join_rows(unsigned value) {
  const unsigned neighbour = __builtin_amdgcn_permlanex16(0, value, -1, -1, false, false);
  value += threadIdx.x & 16 ? neighbour : 0;
  const unsigned lower_half = last_of_row(value, 1);
  return value + (threadIdx.x & 32 ? lower_half : 0);
}

__device__ unsigned shift_wave(unsigned value) {
  unsigned shifted = dpp<kRowShiftRight + 1>(value);
  for (int row = 0; row < 3; ++row) {
    const unsigned last = last_of_row(value, row);
    if (threadIdx.x % kWaveSize == 16 * (row + 1)) shifted = last;
  }
  return shifted;
}
#else
__device__ unsigned join_rows(unsigned value) {
  value += dpp<kRowBroadcast15, 0xa>(value);
  return value + dpp<kRowBroadcast31, 0xc>(value);
}

__device__ unsigned shift_wave(unsigned value) { return dpp<kWaveShiftRight>(value); }
#endif

__device__ unsigned inclusive_scan(unsigned value) {
  value += dpp<kRowShiftRight + 1>(value);
  value += dpp<kRowShiftRight + 2>(value);
  value += dpp<kRowShiftRight + 4>(value);
  value += dpp<kRowShiftRight + 8>(value);
  return join_rows(value);
}

__global__ void wave_scan(unsigned* prefixes, unsigned* totals, unsigned* quad_maxima, unsigned* mirrored,
                          const unsigned* in, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = i < n ? in[i] : 0;
  const unsigned inclusive = inclusive_scan(value);
  const unsigned exclusive = shift_wave(inclusive);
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
