// The kernels that use LDS, lanes, atomics, scratch and libraries. native.c has the same algorithms.
#include <hip/hip_runtime.h>

#include "work.h"

#define KERNEL extern "C" __global__ void
using half4 = _Float16 __attribute__((ext_vector_type(4)));
using half16 = _Float16 __attribute__((ext_vector_type(16)));
using float4v = float __attribute__((ext_vector_type(4)));
using float8v = float __attribute__((ext_vector_type(8)));

static __device__ unsigned global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL tiles(float* out, const float* a, const float* b, int n) {
  __shared__ float as[16][16], bs[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    as[y][x] = a[row * n + t + x];
    bs[y][x] = b[(t + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

// Each workgroup smooths its own tile, inside a border of zeros.
KERNEL stencil(float* out, const float* in, int rounds) {
  __shared__ float tile[18][18];
  const int x = threadIdx.x % 16 + 1, y = threadIdx.x / 16 + 1;
  for (int i = threadIdx.x; i < 18 * 18; i += 256) tile[i / 18][i % 18] = 0;
  float value = in[global_id()];
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    tile[y][x] = value;
    __syncthreads();
    value = smooth(value, tile[y - 1][x], tile[y + 1][x], tile[y][x - 1], tile[y][x + 1]);
  }
  out[global_id()] = value;
}

KERNEL scan(unsigned* out, const unsigned* in, int rounds) {
  unsigned value = in[global_id()];
  for (int round = 0; round < rounds; ++round) {
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const unsigned before = __shfl_up(value, distance, 32);
      if (threadIdx.x % 32 >= distance) value += before;
    }
    value ^= value >> 7;
  }
  out[global_id()] = value;
}

KERNEL histogram(unsigned* out, const unsigned* in, unsigned n, int rounds) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int round = 0; round < rounds; ++round)
    atomicAdd(&counts[bucket(in[(global_id() + round * 256) & (n - 1)], round) % 256], 1U);
  __syncthreads();
  out[global_id()] = counts[threadIdx.x];
}

KERNEL atomics(unsigned* out, const unsigned* in, unsigned n, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const unsigned value = in[(global_id() + round * 256) & (n - 1)];
    atomicAdd(&out[bucket(value, round) % 4096], value);
  }
}

KERNEL gather(unsigned* out, const unsigned* in, unsigned n, int rounds) {
  out[global_id()] = scattered_sum(in, global_id(), n, rounds);
}

KERNEL arrays(unsigned* out, const unsigned* in, int rounds) { out[global_id()] = shuffle(in[global_id()], rounds); }

// A tile of 16 by 16 for each wave. `bt` is transposed.
KERNEL matrix(float* out, const _Float16* a, const _Float16* bt, int n) {
  const int lane = threadIdx.x % 16, part = threadIdx.x / 16;
  a += (blockIdx.y * 16 + lane) * n;
  bt += (blockIdx.x * 16 + lane) * n;
  out += blockIdx.y * 16 * n + blockIdx.x * 16 + lane;
#if defined(__GFX11__) || defined(__gfx1100__)
  if (part >= 2) return;
  float8v sum = 0;
  for (int t = 0; t < n; t += 16)
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(*(const half16*)(a + t), *(const half16*)(bt + t), sum);
  for (int i = 0; i < 8; ++i) out[(2 * i + part) * n] = sum[i];
#elif defined(__GFX12__)
  typedef _Float16 half8 __attribute__((ext_vector_type(8)));
  if (part >= 2) return;
  float8v sum = 0;
  for (int t = 8 * part; t < n; t += 16)
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(*(const half8*)(a + t), *(const half8*)(bt + t), sum);
  for (int i = 0; i < 8; ++i) out[(8 * part + i) * n] = sum[i];
#elif defined(__HIP_DEVICE_COMPILE__)
  float4v sum = 0;
  for (int t = 4 * part; t < n; t += 16)
    sum = __builtin_amdgcn_mfma_f32_16x16x16f16(*(const half4*)(a + t), *(const half4*)(bt + t), sum, 0, 0, 0);
  for (int i = 0; i < 4; ++i) out[(4 * part + i) * n] = sum[i];
#endif
}

KERNEL math(double* out, const float* in, int rounds) { out[global_id()] = series(in[global_id()], rounds); }

KERNEL unoptimised(unsigned* out, int rounds) { out[global_id()] = alu(global_id(), rounds); }

// lanediff is not tuned on these three, and scripts/bench runs them only if `--shapes` names them.

KERNEL sort(unsigned* out, const unsigned* in, int rounds) {
  __shared__ unsigned keys[512];
  const unsigned t = threadIdx.x;
  for (unsigned i = t; i < 512; i += 256) keys[i] = in[blockIdx.x * 512 + i];
  // A barrier at the loop's start would meet kernels/found/fence-wait-dropped-in-loop.
  for (int round = 0; round < rounds; ++round) {
    for (unsigned i = t; i < 512; i += 256) keys[i] *= 0x9e3779b1u;
    for (unsigned size = 2; size <= 512; size *= 2) {
      for (unsigned step = size / 2; step != 0; step /= 2) {
        __syncthreads();
        order_pair(keys, t, size, step);
      }
    }
    __syncthreads();
  }
  out[global_id()] = keys[2 * t];
}

KERNEL bodies(float* out, const float* in, unsigned n) { out[global_id()] = potential(in, global_id(), n); }

KERNEL filter(float* out, const float* in, unsigned n, unsigned taps) {
  out[global_id()] = convolve(in, global_id(), n, taps);
}
