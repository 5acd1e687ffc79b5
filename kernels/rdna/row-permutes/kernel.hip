// Moves values about each 32 lanes with DPP8, row_share, row_xmask and the permlane builtins.
#include <hip/hip_runtime.h>

constexpr int kRowShare = 0x150;
constexpr int kRowXorMask = 0x160;
// One octal digit a lane, the first lane's last.
constexpr int kShuffleOfEight = 024603175;

template <int Control>
__device__ unsigned dpp(unsigned value) {
  return __builtin_amdgcn_update_dpp(0, static_cast<int>(value), Control, 0xf, 0xf, true);
}

__device__ unsigned sum_of_32(unsigned value) {
  value += dpp<kRowXorMask + 1>(value);
  value += dpp<kRowXorMask + 2>(value);
  value += dpp<kRowXorMask + 4>(value);
  value += dpp<kRowXorMask + 8>(value);
  return value + __builtin_amdgcn_permlanex16(0, value, 0, 0, false, false);
}

__global__ void permute_rows(unsigned* out, const unsigned* in) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = in[i];
  out += 6 * i;
  out[0] = sum_of_32(value);
  out[1] = value ^ dpp<kRowShare + 11>(value);
  out[2] = value - __builtin_amdgcn_mov_dpp8(value, kShuffleOfEight);
  out[3] = __builtin_amdgcn_permlane16(0, value, 0x89abcdef, 0x01234567, false, false);
  // The selectors come from memory.
  out[4] = __builtin_amdgcn_permlanex16(0, value, in[0], in[1], false, false);
  // A lane whose source is off keeps the old value.
  if (value % 3 != 0) out[5] = __builtin_amdgcn_permlane16(~value, value, 0x87654321, 0x0fedcba9, false, false);
}
